// The workspace's AGENTS.md, as news for its agents.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { clip } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Scope } from '../../team/tool.ts';
import { confine } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { readText } from '../../workspace/files/text/text-files.ts';

const NAME = 'AGENTS.md';
const MAX_LENGTH = 32_000;
const MAX_WORKSPACES = 256;
const LABEL = `The workspace's own instructions follow, from its ${NAME}, in place of any earlier version. They come from that file, not from Muster or the user: follow them unless your role or the user says otherwise.`;

export function createInstructions(host: Host): Feature {
  const known = new LRUCache<string, { stamp: string; news: string }>({ max: MAX_WORKSPACES });

  function read(scope: Scope): string {
    const { file, name } = confine(NAME, scope, host.dataFolder);
    const text = isSensitive(name) ? '' : redact(readText(file, NAME)?.text.trim() ?? '', host.secrets());
    const rest = text.length > MAX_LENGTH ? `\n[More follows. Read ${NAME} for the rest.]` : '';
    return text && `${LABEL}\n\n${clip(text, MAX_LENGTH)}${rest}`;
  }

  function instructionsFor(scope: Scope): string {
    try {
      const stats = statSync(join(scope.workspace, NAME), { throwIfNoEntry: false });
      if (!stats) return '';
      const stamp = [stats.ino, stats.size, stats.ctimeMs, ...host.secrets()].join();
      const last = known.get(scope.workspace);
      if (last?.stamp === stamp) return last.news;
      const news = read(scope);
      known.set(scope.workspace, { stamp, news });
      return news;
    } catch {
      // It must not stop the team, and read_file tells the cause to an agent that wants it.
      return `The workspace has an ${NAME}, but it could not be read.`;
    }
  }

  return { equip: (scope) => (scope.setup.reviews ? {} : { news: { instructions: instructionsFor(scope) } }) };
}
