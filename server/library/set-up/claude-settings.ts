// Claude Code's settings files, as last approved. Features reach them with `host.use(openClaudeSettings)`.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseLeniently } from 'jsonc-parser';
import { LRUCache } from 'lru-cache';
import { isObject } from '../../../shared/util/is-object.ts';
import type { Host } from '../../app/feature.ts';
import { parseJsonc, withPlainSpaces } from '../../platform/settings/jsonc/read.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import type { ObeyedPath } from '../../workspace/approved/sources.ts';
import { realPath } from '../../workspace/files/paths.ts';
import { causeOf } from '../loader/files.ts';
import { followFile } from '../loader/follow.ts';
import { sameItems } from '../loader/layer.ts';

const SHARED: ObeyedPath = '.claude/settings.json';
const LOCAL: ObeyedPath = '.claude/settings.local.json';
const MAX_WORKSPACES = 256;

export interface ClaudeSettings {
  file: string;
  scope: 'user' | 'project' | 'local';
  /** The user's file always is. A local one is a workspace's like any other, since a repository can hold it. */
  trusted: boolean;
  /** Of a broken file, only the `deny` and `ask` rules that can be made out. */
  values: Record<string, unknown>;
  fault?: string;
}

function parse(text: string): Pick<ClaudeSettings, 'values' | 'fault'> {
  try {
    const values = parseJsonc(text) ?? {};
    if (!isObject(values)) throw new Error('it must have the form {"NAME": ...}');
    return { values };
  } catch (error) {
    // A missing comma must not lift a denial.
    const { deny, ask } = parseLeniently(withPlainSpaces(text))?.permissions ?? {};
    return { values: { permissions: { deny, ask } }, fault: causeOf(error) };
  }
}

export function openClaudeSettings(host: Host) {
  const { filesOf } = host.use(openApprovedContent);
  const home = realPath(homedir());
  const follow = (scope: ClaudeSettings['scope'], root: string, name: string) => ({
    scope,
    root,
    read: followFile(join(root, name), parse),
  });
  const user = follow('user', home, SHARED);

  function open(workspace: string): (thorough: boolean) => readonly ClaudeSettings[] {
    // In the home folder, the workspace's file is the user's own.
    const project = workspace === home ? [] : [follow('project', workspace, SHARED)];
    const sources = [user, ...project, follow('local', workspace, LOCAL)];
    let last: { inputs: unknown[]; settings: ClaudeSettings[] } | undefined;

    return function current(thorough): readonly ClaudeSettings[] {
      const [ofUser, ofWorkspace] = [filesOf(home, thorough), filesOf(workspace, thorough)];
      const read = sources.map(({ root, read }) => read(root === home ? ofUser : ofWorkspace));
      const isTrusted = host.trusts(workspace);
      const inputs = [...read, isTrusted];
      if (last && sameItems(inputs, last.inputs)) return last.settings;
      // Another server may have begun the workspace's first command while the disk was read.
      if (ofUser !== filesOf(home) || ofWorkspace !== filesOf(workspace)) return current(thorough);
      const settings = sources.flatMap(({ scope }, index) => {
        const { file = '', value, fault } = read[index] ?? {};
        return value || fault
          ? [{ file, scope, trusted: isTrusted || scope === 'user', values: {}, fault, ...value }]
          : [];
      });
      last = { inputs, settings };
      return settings;
    };
  }

  const workspaces = new LRUCache<string, ReturnType<typeof open>>({ max: MAX_WORKSPACES, memoMethod: open });

  /** The files that exist, the weakest first. It is the same array until a file or the workspace's trust changes. */
  return (workspace: string, thorough = false): readonly ClaudeSettings[] => workspaces.memo(workspace)(thorough);
}
