import { z } from 'zod';
import type { Tool } from '../team/ports.ts';
import { confine } from '../workspace/paths.ts';
import { REDACTED } from '../workspace/secrets.ts';
import { MAX_FILE_BYTES, tooLarge } from '../workspace/text-files.ts';
import type { Workbench } from './workbench.ts';

const parameters = z.object({
  path: z.string(),
  old_text: z.string(),
  new_text: z.string(),
  all: z.boolean().optional().describe('Replace every match'),
});

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** Puts `replacement` in each gap between `parts`, which were split from `text` with its line ends as LF. */
function fillGaps(text: string, parts: string[], gapLength: number, replacement: string): string {
  const usualEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
  let at = 0;
  function take(length: number): string {
    const from = at;
    for (let taken = 0; taken < length; taken++) at += text[at] === '\r' && text[at + 1] === '\n' ? 2 : 1;
    return text.slice(from, at);
  }
  const pieces = parts.slice(0, -1).map((part) => {
    const kept = take(part.length);
    const ends = take(gapLength).match(/\r?\n/g) ?? [usualEnd];
    let line = 0;
    return kept + replacement.replace(/\n/g, () => ends[Math.min(line++, ends.length - 1)] as string);
  });
  return pieces.join('') + text.slice(at);
}

export const editFile = ({ dataFolder, changeFile }: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'edit_file',
  description:
    'Replace old_text with new_text in a file. old_text must match exactly, and only once unless all is set.',
  parameters,
  access: 'write',
  action: ({ path }) => ({ kind: 'write', target: path }),
  async run({ path, old_text, new_text, all }, context) {
    const [target, replacement] = [withLf(old_text), withLf(new_text)];
    if (!target) throw new Error('old_text is empty. Give the text to replace, or create a file with write_file.');
    if (target === replacement) throw new Error('old_text and new_text are the same. Put the change in new_text.');
    let matches = 0;

    function apply(text: string | undefined): string {
      if (text === undefined) throw new Error(`${path} does not exist. Check the path, or create it with write_file.`);
      const plain = withLf(text);
      const parts = plain.split(target);
      matches = parts.length - 1;
      if (matches === 0) {
        const advice = target.includes(REDACTED)
          ? `${REDACTED} stands for a hidden value, so match only the text before or after it.`
          : 'Read the file and copy the text exactly, with its indentation.';
        throw new Error(`old_text was not found in ${path}. ${advice}`);
      }
      if (!all && plain.includes(target, plain.indexOf(target) + 1)) {
        const count = matches > 1 ? matches : 'overlapping';
        throw new Error(`old_text has ${count} matches in ${path}. Add the lines around it, or set all.`);
      }
      if (matches * replacement.length > MAX_FILE_BYTES) throw tooLarge(`The new ${path}`);
      return fillGaps(text, parts, target.length, replacement);
    }

    const file = confine(path, context.workspace, dataFolder);
    await changeFile({ file, name: path, author: context, replaces: false, apply });
    return `Replaced ${matches} ${matches === 1 ? 'match' : 'matches'} in ${path}.`;
  },
});
