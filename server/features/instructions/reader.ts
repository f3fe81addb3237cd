// Finds the instruction files of the user and of a workspace's folders, and follows their imports.
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { causeOf } from '../../library/loader/files.ts';
import { walk } from '../../library/loader/walk.ts';
import { openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import { disk } from '../../workspace/approved/files.ts';
import { isInside, realPath, tryLstat, tryStat } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { readText } from '../../workspace/files/text/text-files.ts';
import { matchesPath } from '../../workspace/permissions/patterns.ts';
import { repositoryAround } from '../../workspace/sandbox/repositories/users.ts';
import { importsIn, readRule, withoutComments } from './markdown.ts';

/** Of each list of choices, the first that has any text counts. */
const IN_FOLDER = [['AGENTS.override.md'], ['AGENTS.md'], ['CLAUDE.md', '.claude/CLAUDE.md'], ['GEMINI.md']];
const IN_HOME = [
  ['AGENTS.md'],
  ['.codex/AGENTS.md'],
  ['.config/opencode/AGENTS.md'],
  ['CLAUDE.md', '.claude/CLAUDE.md'],
  ['GEMINI.md', '.gemini/GEMINI.md'],
];
const MAX_HOPS = 5;
/** In characters. */
export const MAX_LENGTH = 32_000;

export interface Instruction {
  file: string;
  /** What agents and people are told that it is called. */
  name: string;
  text: string;
  /** It applies only once an agent works on a file that one of these matches, from the folder `root`. */
  only?: { root: string; paths: string[] };
}

type Obstacle = Pick<SetUpItem, 'state' | 'cause'>;

interface Context {
  /** It is one of the user's own, which may import any file. */
  isUsers: boolean;
  /** For a file of `.claude/rules`: the folder that its `paths` start from. */
  root?: string;
  only?: Instruction['only'];
  hops?: number;
}

/** Gives each file once, however often it is asked for, linked to or imported. `mayRead` judges what is imported or linked to. */
export function createReader(host: Host, project: string, mayRead: (name: string) => boolean = () => true) {
  const home = realPath(homedir());
  const top = repositoryAround(project, host)?.top ?? project;
  const ownFile = join(host.dataFolder, 'AGENTS.md');
  const excludes = host
    .use(openClaudeSettings)(project)
    .flatMap(({ trusted, values }) =>
      trusted && Array.isArray(values.claudeMdExcludes) ? values.claudeMdExcludes : [],
    );
  const taken = new Set<string>();
  /** What was found and left out. */
  const problems: SetUpItem[] = [];

  function nameOf(file: string): string {
    if (isInside(top, file)) return relative(project, file);
    return isInside(home, file) ? `~/${relative(home, file)}` : file;
  }
  function leaveOut(file: string, obstacle: Obstacle): [] {
    problems.push({ kind: 'instructions', name: nameOf(file), file, ...obstacle });
    return [];
  }

  /** Agents can write a workspace's files, so a link or an import there must not be a way to read what they may not. */
  function obstacleTo(file: string, real: string, { isUsers, hops }: Context): Obstacle | undefined {
    const refuse = (cause: string): Obstacle => ({ state: 'unsupported', cause });
    if (isSensitive(real)) return refuse('it may hold credentials');
    if (isInside(host.dataFolder, real) && !(isUsers && real === ownFile)) return refuse('it is in the data folder');
    if (isUsers) return undefined;
    const isIndirect = Boolean(hops) || file !== real;
    if (isInside(top, real))
      return isIndirect && !mayRead(nameOf(real)) ? refuse('a rule restricts reading it') : undefined;
    if (dirname(real) !== join(home, '.claude') || !real.endsWith('.md'))
      return refuse('it is outside the repository, and is no Markdown file in ~/.claude');
    return host.trusts(project) ? undefined : { state: 'needs-trust' };
  }

  function importedBy(real: string, text: string, context: Context): Instruction[] {
    const hops = (context.hops ?? 0) + 1;
    const isUsers = context.isUsers && !isInside(top, real);
    return importsIn(text).flatMap((path) => {
      const file = path.startsWith('~/') ? join(home, path.slice(2)) : resolve(dirname(real), path);
      const exists = tryStat(file)?.isFile();
      if (!exists && !/\.md$/.test(path)) return [];
      if (!exists) return leaveOut(file, { state: 'broken', cause: `${nameOf(real)} imports it, but it is missing` });
      if (hops > MAX_HOPS) return leaveOut(file, { state: 'unsupported', cause: `imports nest over ${MAX_HOPS} deep` });
      return load(file, { isUsers, only: context.only, hops });
    });
  }

  /** A file, and then what it imports. */
  function load(file: string, context: Context): Instruction[] {
    if (!tryLstat(file) || excludes.some((glob) => glob && matchesPath(String(glob), file))) return [];
    try {
      const real = disk.realPath(file);
      // What is imported under a condition may yet be needed without one.
      const key = context.only ? `${real} ${context.only.paths}` : real;
      if (taken.has(real) || taken.has(key)) return [];
      const obstacle = obstacleTo(file, real, {
        ...context,
        isUsers: context.isUsers && (file === ownFile || !isInside(top, file)),
      });
      if (obstacle) return leaveOut(file, obstacle);
      taken.add(key);
      const written = (readText(real, nameOf(file))?.text ?? '').replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
      const { root } = context;
      const { body, paths } = root ? readRule(written) : { body: written, paths: undefined };
      const only = root && paths ? { root, paths } : context.only;
      const text = withoutComments(body.slice(0, MAX_LENGTH * 4)).trim();
      if (!text) return [];
      const imports = real.endsWith('.md') ? importedBy(real, text, { ...context, only }) : [];
      return [{ file, name: nameOf(file), text, only }, ...imports];
    } catch (error) {
      return leaveOut(file, { state: 'broken', cause: causeOf(error) });
    }
  }

  function firstOf(choices: string[][], context: Context): Instruction[] {
    let chosen: Instruction[] = [];
    for (const files of choices) {
      const [first] = chosen;
      if (!first) chosen = files.flatMap((file) => load(file, context));
      else {
        const cause = `${first.name} is read in its place. Import it there with @ to have both`;
        for (const file of files.filter((file) => addsTo(chosen, file)))
          leaveOut(file, { state: 'unsupported', cause });
      }
    }
    return chosen;
  }

  /** False for a copy of what was chosen, a link to it, or a file that only imports it. */
  function addsTo(chosen: Instruction[], file: string): boolean {
    const textOf = (path: string) => unlessFails(() => readText(disk.realPath(path), path)?.text.trim()) ?? '';
    const text = textOf(file);
    return !/^(@\S+)?$/.test(text) && !chosen.some((one) => textOf(one.file) === text);
  }

  function rulesIn(folder: string, context: Context): Instruction[] {
    const { found } = walk([join(folder, '.claude/rules')], { isItem: (name) => name.endsWith('.md') }, false, disk);
    return found.flatMap((one) =>
      'reason' in one ? leaveOut(one.file, { state: 'broken', cause: one.reason }) : load(one.file, context),
    );
  }

  const within = (folder: string, choices: string[][]) =>
    choices.map((names) => names.map((name) => join(folder, name)));

  const ofFolder = (folder: string): Instruction[] => [
    ...firstOf(within(folder, IN_FOLDER), { isUsers: false }),
    ...load(join(folder, 'CLAUDE.local.md'), { isUsers: false }),
    ...rulesIn(folder, { isUsers: false, root: folder }),
  ];
  const downTo = (folder: string): string[] => (folder === top ? [top] : [...downTo(dirname(folder)), folder]);

  return {
    problems,
    ofFolder,
    ofWorkspace: (): Instruction[] => downTo(project).flatMap(ofFolder),
    ofUser: (): Instruction[] => [
      ...firstOf([[ownFile], ...within(home, IN_HOME)], { isUsers: true }),
      ...rulesIn(home, { isUsers: true, root: project }),
    ],
  };
}

export type Reader = ReturnType<typeof createReader>;
