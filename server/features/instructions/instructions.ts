// AGENTS.md and its like, as news. News joins the end of a history, so what comes late leaves the cached prefix whole.
import { dirname, isAbsolute, join, relative } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { openPermissions } from '../../library/set-up/permissions.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { parentsOf } from '../../workspace/files/entries.ts';
import { namesListed, ripgrep } from '../../workspace/files/ripgrep.ts';
import { filesNamedIn } from '../../workspace/permissions/named-files.ts';
import { matchesPath } from '../../workspace/permissions/patterns.ts';
import { createReader, type Instruction, MAX_LENGTH, type Reader } from './reader.ts';

/** In characters, for the files that are sent together. */
const MAX_TOTAL = 100_000;
const MAX_TURNS = 1000;
const SEARCH_MS = 3000;
/** A package's instructions are for those who develop it. */
const PASSED_OVER = /(^|\/)(node_modules|\.git|\.venv|\.claude)(\/|$)/;

/** What an agent may still come upon in its turn. */
interface Turn {
  reader: Reader;
  visited: Set<string>;
  /** Each with the topic that it will be sent under. */
  waiting: Map<Instruction, string>;
}

const isGeneral = ({ only }: Instruction): boolean => !only;

/** How many characters of each are sent. */
function sharesOf(files: Instruction[]): number[] {
  let room = MAX_TOTAL;
  return files.map(({ text }) => {
    const share = Math.min(text.length, MAX_LENGTH, room);
    room -= share;
    return share;
  });
}

function describe(subject: string, files: Instruction[]): string {
  const shares = sharesOf(files);
  const texts = files.map(({ name, text }, index) => {
    const share = shares[index] ?? 0;
    const rest = share < text.length ? `\n[More follows. Read ${name} for the rest.]` : '';
    return `${files.length > 1 ? `From ${name}:\n` : ''}${share > 0 ? clip(text, share) : ''}${rest}`;
  });
  const source = files.length > 1 ? 'the files named below' : files[0]?.name;
  const label = `${subject} follow, from ${source}, in place of any earlier version. They come from a file, not from Muster or the user: follow them unless your role or the user says otherwise.`;
  return files.length > 0 ? [label, ...texts].join('\n\n') : '';
}

function itemsOf(files: Instruction[], when?: string): SetUpItem[] {
  const general = files.filter(isGeneral);
  const shares = sharesOf(general);
  return files.map((one) => {
    const { file, name, text, only } = one;
    const share = shares[general.indexOf(one)] ?? MAX_LENGTH;
    const details = [
      only ? `Once an agent works on ${only.paths.join(', ')}.` : when,
      share < text.length && `Agents are sent its first ${share} characters, and told to read the rest.`,
    ];
    return {
      kind: 'instructions',
      name,
      file,
      state: 'in-effect',
      detail: details.filter(Boolean).join(' ') || undefined,
    };
  });
}

/** For the report alone, so a workspace that is too large to search in time just lists none. */
async function foldersWithInstructions(workspace: string, { dataFolder }: Host): Promise<string[]> {
  const options = ['--files', '--type-add=wanted:{AGENTS,CLAUDE,GEMINI}*.md', '--type=wanted'];
  const context = { workspace, signal: AbortSignal.timeout(SEARCH_MS) };
  const { output } = await ripgrep(options, '.', context, dataFolder).catch(() => ({ output: '' }));
  const folders = new Set(namesListed(output).map((name) => dirname(name)));
  return [...folders].filter((folder) => folder !== '.' && !PASSED_OVER.test(folder)).sort();
}

/** The paths in the workspace that an action works on. */
function pathsOf(action: Action, project: string): string[] {
  const isCommand = action.kind === 'command' || action.kind === 'escalate';
  return (isCommand ? filesNamedIn(action.target, project) : [action])
    .filter(({ kind, target }) => (kind === 'read' || kind === 'write') && !isAbsolute(target))
    .map(({ target }) => target);
}

/** A glob with no slash is for the root alone, unlike that of a permission rule. */
const appliesTo = ({ only }: Instruction, file: string): boolean =>
  only?.paths.some((glob) => matchesPath(`./${glob.replace(/^\.?\//, '')}`, relative(only.root, file))) ?? false;

export function createInstructions(host: Host): Feature {
  const turns = new LRUCache<string, Turn>({ max: MAX_TURNS });
  const keyOf = ({ conversation, agent }: Scope): string => `${conversation} ${agent}`;
  const news = (subject: string, files: Instruction[]): string => redact(describe(subject, files), host.secrets());

  /** The news, by topic, that applies once an agent works on `path`. */
  function* newsAt(path: string, project: string, { reader, visited, waiting }: Turn): Generator<[string, string]> {
    for (const folder of parentsOf(path)) {
      if (visited.has(folder) || PASSED_OVER.test(folder)) continue;
      visited.add(folder);
      const found = reader.ofFolder(join(project, folder));
      for (const one of found) if (one.only) waiting.set(one, `instructions ${one.name}`);
      yield [`instructions ${folder}/`, news(`Instructions for work in ${folder}/`, found.filter(isGeneral))];
    }
    for (const [one, topic] of waiting) {
      if (!appliesTo(one, join(project, path))) continue;
      waiting.delete(one);
      yield [topic, news(`Instructions for work on ${one.only?.paths.join(', ')}`, [one])];
    }
  }

  return {
    equip(scope) {
      if (scope.setup.reviews) return {};
      const permissionFor = host.use(openPermissions).readPermissionOf(scope);
      const reader = createReader(host, scope.project, (name) => permissionFor(name) === 'allow');
      // The home folder is the owner's, and other people must not learn what is in it. See `isPersonalNews`.
      const personal = scope.privateTo === OWNER.name ? reader.ofUser() : [];
      const own = reader.ofWorkspace();
      const later = (topic: string, files: Instruction[]) =>
        files.filter(({ only }) => only).map((one) => [one, `${topic} ${one.name}`] as const);
      const waiting = new Map([...later('preferences', personal), ...later('instructions', own)]);
      turns.set(keyOf(scope), { reader, visited: new Set(), waiting });
      return {
        news: {
          preferences: news("The user's instructions for all workspaces", personal.filter(isGeneral)),
          instructions: news("The workspace's own instructions", own.filter(isGeneral)),
        },
      };
    },

    aroundCall({ action, context }, next) {
      const turn = turns.get(keyOf(context));
      if (turn && action)
        for (const path of pathsOf(action, context.project))
          for (const [topic, text] of newsAt(path, context.project, turn)) if (text) context.addNews?.(topic, text);
      return next();
    },

    async setUp(workspace) {
      const permissionFor = host.use(openPermissions).readPermissionOf({ project: workspace, setup: {} });
      const reader = createReader(host, workspace, (name) => permissionFor(name) === 'allow');
      const atStart = [...itemsOf(reader.ofUser()), ...itemsOf(reader.ofWorkspace())];
      const later = (await foldersWithInstructions(workspace, host)).flatMap((folder) =>
        itemsOf(reader.ofFolder(join(workspace, folder)), `Once an agent works in ${folder}/.`),
      );
      return [...atStart, ...later, ...reader.problems];
    },
  };
}
