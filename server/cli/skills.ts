import { printable } from '../../shared/printable.ts';
import { headline } from '../../shared/text.ts';
import { DataFolder } from '../data/data-folder.ts';
import { openLibraries } from '../parts.ts';
import type { Options } from './claim.ts';

export function listSkills(options: Options & { json?: boolean }): void {
  const { items, refused } = openLibraries(new DataFolder(options.data), options).skills.list(options.workspace);
  const skills = items.map(({ name, description, file }) => ({ name, description, file }));
  const paragraphs = [
    ...skills.map(({ name, description }) => `${name}\n  ${headline(description, 200)}`),
    ...refused.map(({ file, reason }) => `Refused: ${file}\n  ${reason}`),
  ];
  console.log(options.json ? JSON.stringify({ skills, refused }, null, 2) : printable(paragraphs.join('\n\n')));
}
