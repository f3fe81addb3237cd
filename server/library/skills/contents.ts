// What a skill gives an agent: its instructions, and the files in its folder.

import { createRequire } from 'node:module';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { oncePer } from '../../../shared/util/once.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Role } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import type { Files } from '../../workspace/approved/files.ts';
import { isInside } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { decode, isBinary, MAX_FILE_BYTES } from '../../workspace/files/text/text-files.ts';
import { causeOf } from '../loader/files.ts';
import { variablesOf, withVariables } from '../plugins/installed.ts';
import type { RoleCatalog } from '../roles/catalog.ts';
import type { LoadedSkill } from './collection.ts';

const MAX_BODY_LENGTH = 100_000;
const MAX_NAMES = 100;

/** Where instructions run one of the skill's own scripts with Node. */
const NODE_SCRIPT = /\bnode (?=["']?(\{baseDir\}|\$\{CLAUDE_SKILL_DIR\}))/g;
/** Lets that script use Muster's packages. It lies with the built-in skills, beside the built server. */
const PACKAGES_HOOK = new URL('../skills/packages.mjs', import.meta.url).href;

const runsNode = ({ body }: LoadedSkill): boolean => body.search(NODE_SCRIPT) >= 0;

const realPathIn = (files: Files, path: string): string => unlessFails(() => files.realPath(path)) ?? path;
const folderOf = ({ file, files }: { file: string; files: Files }): string => realPathIn(files, dirname(file));

/** Its text, with the folders that it refers to filled in. */
export function bodyOf(skill: LoadedSkill, { workspace, conversation }: Scope): string {
  const folder = folderOf(skill);
  const body = skill.body
    .replace(NODE_SCRIPT, () => `node "--import=${PACKAGES_HOOK}" `)
    .replaceAll('{baseDir}', () => folder);
  const variables = { CLAUDE_SKILL_DIR: folder, CLAUDE_PROJECT_DIR: workspace, CLAUDE_SESSION_ID: conversation };
  const rest =
    body.length > MAX_BODY_LENGTH ? `\n[More follows. Read its file ${basename(skill.file)} for the rest.]` : '';
  return (
    withVariables(clip(body, MAX_BODY_LENGTH), { ...variables, ...(skill.plugin && variablesOf(skill.plugin)) }) + rest
  );
}

/** What an agent needs to know before it reads the text. A command is just the person's message, so it seldom has any. */
export function introductionOf(skill: LoadedSkill): string {
  if (skill.isCommand)
    return skill.plugin && skill.body.includes('CLAUDE_PLUGIN_ROOT')
      ? `Only commands can read the files in ${skill.plugin.folder}.`
      : '';
  const caveat = skill.source === 'workspace' ? ' It comes from the workspace, not from Muster or the user.' : '';
  return `The skill ${skill.name} is active.${caveat} Its files are in ${folderOf(skill)}: read them with activate_skill, or use them in commands.`;
}

export const instructionsOf = (skill: LoadedSkill, scope: Scope): string =>
  `${introductionOf(skill)}\n\n${bodyOf(skill, scope)}`;

/** The real path of one of a skill's files, or of its plugin's. Else within the data folder, only `skills/` may be read. */
export function locate(skill: LoadedSkill, path: string, dataFolder: string): string {
  const folder = skill.plugin?.folder ?? folderOf(skill);
  const file = realPathIn(skill.files, resolve(folderOf(skill), path));
  const isPrivate = !skill.plugin && isInside(dataFolder, file) && !isInside(join(dataFolder, 'skills'), file);
  if (!isInside(folder, file) || isPrivate) throw new Error(`${clip(path, 200)} leads outside the skill's folder.`);
  if (isSensitive(path) || isSensitive(relative(folder, file)))
    throw new Error(`${path} may hold credentials, so it is not shown.`);
  return file;
}

/** A file's text, or a folder's names. */
export function show({ files }: LoadedSkill, file: string, path: string): string {
  if (files.isFolder(file)) {
    const names = files.list(file).map(({ name, isFolder }) => name + (isFolder ? '/' : ''));
    return [...names.slice(0, MAX_NAMES), ...(names.length > MAX_NAMES ? ['…'] : [])].join('\n');
  }
  if (files.stampOf(file) === 'missing')
    throw new Error(`The skill has no file ${path}. The file "." lists its folder.`);
  let bytes: Buffer;
  try {
    bytes = files.read(file, MAX_FILE_BYTES);
  } catch (error) {
    throw new Error(`${path} cannot be read: ${causeOf(error)}.`);
  }
  const text = decode(bytes)?.text;
  if (text === undefined) throw isBinary(path);
  return text || '[The file is empty.]';
}

/** A skill's Node scripts can import Muster's own packages, which a package manager may keep beside it or above it. */
const packageFolders = (builtIn: string): string[] => [
  join(builtIn, '..', 'node_modules'),
  createRequire(join(builtIn, 'x'))
    .resolve('docx')
    .replace(/(?<=\/node_modules)\/.*/, ''),
];

/** An agent's commands may read the folders of its active skills, and that of its role. */
export const skillFolders = (active: readonly LoadedSkill[], builtIn: string): string[] => [
  ...active.map(folderOf),
  ...(active.some(runsNode) ? packageFolders(builtIn) : []),
];

/** Listing looks at every file, so it is done again only when the roles have changed. */
const rolesWithFolders = oncePer((_roles: readonly Role[], catalog: RoleCatalog, project: string) =>
  catalog.list(project).roles.filter(({ file }) => basename(file) === 'agent.yaml'),
);

export const roleFolders = (
  catalog: RoleCatalog,
  { project, role }: Scope,
  filesFor: (file: string) => Files,
): string[] =>
  rolesWithFolders(catalog.roles(project), catalog, project)
    .filter(({ id }) => id === role)
    .map(({ file }) => folderOf({ file, files: filesFor(file) }));
