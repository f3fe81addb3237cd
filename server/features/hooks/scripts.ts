// The scripts that a hook's command names. An agent must not be able to rewrite the guard that stands in its way.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { isInside, realPath, tryStat } from '../../workspace/files/paths.ts';
import { isInterpreter, visitNodes } from '../../workspace/permissions/command-line.ts';
import { type CommandHook, SCRIPT_NAME } from './config.ts';

type Place = Pick<Scope, 'project' | 'workspace'>;

const FOLDER = '.claude/hooks';
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;
const PROJECT = /^\$(CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR[^}]*\})(?=\/|$)/;
const HERE = /^\$(PWD|\{PWD\}|\(pwd\)|\(git rev-parse --show-toplevel\))(?=\/|$)/;
/** Installing packages rewrites these. */
const INSTALLED = /\/(node_modules|\.?venv)\//;

/** The words of each command in a line, and in any that it hands to `sh -c`. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [];
  visitNodes(line, (node) => {
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? word.value : []));
    const inner = words.filter((_, at) => /^-\w*c$/.test(words[at - 1] ?? '') && isInterpreter(words[0] ?? ''));
    commands.push(
      words.filter((word) => !inner.includes(word)),
      ...inner.flatMap(commandsIn),
    );
  });
  return commands;
}

/** Absolute paths. One that does not exist counts too, since an agent could make it. */
function scriptsOf({ command, args }: CommandHook, { project, workspace }: Place): string[] {
  let folder = workspace;
  const locate = (word: string): string =>
    resolve(
      folder,
      word
        .replace(HOME, homedir)
        .replace(PROJECT, () => project)
        .replace(HERE, '.'),
    );

  return (args ? [[command, ...args]] : commandsIn(command)).flatMap((words) => {
    if (words[0] === 'cd' && !locate(words.at(-1) ?? '').includes('$')) folder = locate(words.at(-1) ?? '');
    return words.flatMap((word, at) => {
      const path = locate(word);
      const stats = tryStat(path);
      const isRun = at === 0 ? word.includes('/') : isInterpreter(words[at - 1] ?? '');
      if (!stats) return word.includes('/') && !/[$*]/.test(path) && (isRun || SCRIPT_NAME.test(path)) ? path : [];
      return stats.isFile() && (isRun || stats.mode & 0o111 || SCRIPT_NAME.test(path)) ? path : [];
    });
  });
}

/** Those in the project, whose changes wait for approval. */
export const projectsScripts = (hook: CommandHook, project: string): string[] =>
  scriptsOf(hook, { project, workspace: project }).filter((path) => isInside(project, path) && !INSTALLED.test(path));

/** The sandbox hides the user's files, among them these. */
export function usersScripts(hook: CommandHook, scope: Place, dataFolder: string): string[] {
  const isHidden = (path: string): boolean =>
    existsSync(path) &&
    isInside(homedir(), path) &&
    ![scope.project, dataFolder].some((folder) => isInside(folder, realPath(path)));
  const scripts = scriptsOf(hook, scope).filter(isHidden);
  const folder = join(homedir(), FOLDER);
  return isHidden(folder) ? [folder, ...scripts.filter((path) => !isInside(folder, path))] : scripts;
}

/** In the sandbox, a checkout takes the project's place. Its copies are the member's to change, so these cover them. */
export function originalScripts(hook: CommandHook, project: string): string[] {
  const folder = join(project, FOLDER);
  const others = projectsScripts(hook, project).filter((path) => !isInside(folder, path));
  return [folder, ...others].filter((path) => existsSync(path) && realPath(path) === path);
}

export function refuseIfChanged(host: Host, hook: CommandHook, scope: Place): void {
  const { project, workspace } = scope;
  const scripts = scriptsOf(hook, { project, workspace: project });
  // A script in the hooks' own folder may load any of its neighbours.
  const folders = [project, homedir()]
    .map((root) => join(root, FOLDER))
    .filter((folder) => hook.command.includes(FOLDER) || scripts.some((path) => isInside(folder, path)));
  const paths = [...scripts, ...folders].flatMap((path) => [path, unlessFails(() => realPath(path)) ?? path]);
  const waiting = host
    .use(openApprovedContent)
    .waitingIn(project)
    .find(({ folder, name }) => {
      const file = join(folder.root, name);
      // A new link above a script leads to another script.
      return paths.some((path) => isInside(path, file) || isInside(file, path));
    });
  if (waiting)
    throw new Error(`It was not run, because the team's change to ${waiting.name} waits for the user's approval.`);
  if (workspace === project) return;

  // A relative path leads to the checkout's copy.
  const contentOf = (path: string) => unlessFails(() => (tryStat(path)?.isFile() ? readFileSync(path, 'latin1') : ''));
  const changed = scriptsOf(hook, scope).find(
    (path) => isInside(workspace, path) && contentOf(path) !== contentOf(project + path.slice(workspace.length)),
  );
  if (changed)
    throw new Error(
      `It was not run, because ${changed} differs from the workspace's own. Name it from $CLAUDE_PROJECT_DIR to run that.`,
    );
}
