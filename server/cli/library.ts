import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { printable } from '../../shared/util/printable.ts';
import { headline, messageOf } from '../../shared/util/text.ts';
import type { Options } from '../app/options.ts';
import { openLibrary } from '../library/library.ts';
import { slugOf } from '../library/loader/fields.ts';
import { yamlPackage } from '../library/loader/header.ts';
import type { RoleCatalog } from '../library/roles/catalog.ts';
import { findRole } from '../team/loop/members.ts';
import type { Role } from '../team/ports.ts';
import { openApprovedContent } from '../workspace/approved/approved-content.ts';
import { hostOf, waitingNotice } from './approve.ts';
import { WrongUsage } from './usage.ts';

const libraryOf = (options: Options) => {
  const host = hostOf(options);
  const notice = waitingNotice(host);
  if (notice) console.error(notice);
  return { ...openLibrary(host), approved: host.use(openApprovedContent) };
};

export function requireRole(catalog: RoleCatalog, workspace: string, id: string): Role {
  const role = findRole(catalog.roles(workspace), id);
  if (!role) throw new WrongUsage(`There is no role "${id}". "muster roles list" shows them, and any refused files.`);
  return role;
}

export function listRoles(options: Options & { json?: boolean }): void {
  const list = libraryOf(options).catalog.list(options.workspace);
  const roles = list.roles.map(({ id, name, description, tools, notices }) =>
    [
      `${id} (${name})`,
      description && `  ${headline(description, 200)}`,
      `  Tools: ${tools.join(', ') || 'none'}`,
      ...notices.map(({ message }) => `  Notice: ${message}`),
    ]
      .filter(Boolean)
      .join('\n'),
  );
  const shadowed = list.shadowed.map(({ file, by }) => `Shadowed: ${file}\n  by ${by}`);
  const refused = list.refused.map(({ file, reason }) => `Refused: ${file}\n  ${reason}`);
  console.log(
    options.json ? JSON.stringify(list, null, 2) : printable([...roles, ...shadowed, ...refused].join('\n\n')),
  );
}

export function showRole(id: string, options: Options & { json?: boolean }): void {
  const { catalog } = libraryOf(options);
  const { prompt, ...role } = requireRole(catalog, options.workspace, id);
  const { roles, shadowed } = catalog.list(options.workspace);
  const { file, notices } = roles.find((listed) => listed.id === role.id) ?? {};
  const facts = { ...role, file, shadows: shadowed.filter(({ by }) => by === file).map(({ file }) => file), notices };
  const text = `${yamlPackage().stringify(facts, { lineWidth: 0 })}\n${prompt}`;
  console.log(options.json ? JSON.stringify({ ...facts, prompt }, null, 2) : printable(text));
}

interface NewRole {
  description: string;
  prompt?: string;
  tools?: string;
  extends?: string;
  user?: boolean;
}

export function createRole(name: string, options: Options & NewRole): void {
  const { description, extends: base, prompt = `You are ${name}. ${description}`, workspace } = options;
  const id = slugOf(name);
  if (!id) throw new WrongUsage('The name needs a letter or a digit.');
  const tools = options.tools ?? (base ? undefined : 'read_file, list_files, search_files');
  const text = `---\n${yamlPackage().stringify({ id, name, description, extends: base, tools }, { lineWidth: 0 })}---\n${prompt}\n`;
  const { roles, approved } = libraryOf(options);
  let notices: string[];
  try {
    ({ notices } = roles.check(text, workspace));
  } catch (error) {
    throw new WrongUsage(messageOf(error));
  }
  const file = join(options.user ? options.data : join(workspace, '.muster'), roles.pathFor(id));
  if (existsSync(file)) throw new Error(`${file} already exists.`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx' });
  approved.wrote(realpathSync(file), undefined, Buffer.from(text));
  for (const notice of notices) console.error(printable(`Notice: ${notice}`));
  console.log(printable(file));
}

export function listSkills(options: Options & { json?: boolean }): void {
  const { items, refused } = libraryOf(options).skills.list(options.workspace);
  const skills = items.map(({ name, description, file }) => ({ name, description, file }));
  const paragraphs = [
    ...skills.map(({ name, description }) => `${name}\n  ${headline(description, 200)}`),
    ...refused.map(({ file, reason }) => `Refused: ${file}\n  ${reason}`),
  ];
  console.log(options.json ? JSON.stringify({ skills, refused }, null, 2) : printable(paragraphs.join('\n\n')));
}
