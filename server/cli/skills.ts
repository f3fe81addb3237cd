import { printable } from '../../shared/util/printable.ts';
import { headline } from '../../shared/util/text.ts';
import type { Options } from '../app/options.ts';
import { libraryOf } from './roles.ts';

export function listSkills(options: Options & { json?: boolean }): void {
  const { items, refused } = libraryOf(options).skills.list(options.workspace);
  const skills = items.map(({ name, description, file }) => ({ name, description, file }));
  const paragraphs = [
    ...skills.map(({ name, description }) => `${name}\n  ${headline(description, 200)}`),
    ...refused.map(({ file, reason }) => `Refused: ${file}\n  ${reason}`),
  ];
  console.log(options.json ? JSON.stringify({ skills, refused }, null, 2) : printable(paragraphs.join('\n\n')));
}
