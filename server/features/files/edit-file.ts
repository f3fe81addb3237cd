import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import { REDACTED } from '../../platform/secrets/secrets.ts';
import type { Tool } from '../../team/tool.ts';
import { plainForm } from '../../workspace/files/lookalikes.ts';
import { splice, withLf } from '../../workspace/files/text/line-ends.ts';
import { findMatches } from '../../workspace/files/text/matches.ts';
import { MAX_FILE_BYTES, tooLarge } from '../../workspace/files/text/text-files.ts';
import { type ChangeFile, writeAction } from './file-tool.ts';
import { locate } from './locate.ts';

const parameters = z.object({
  path: z.string(),
  old_text: z.string(),
  new_text: z.string(),
  all: z.boolean().optional().describe('Replace every match'),
});

/** Enough matches to tell a model how far from unique its text is. */
const MOST_COUNTED = 100;

type Args = z.infer<typeof parameters>;

const matchesIn = (text: string, { old_text, new_text, all = false }: Args) =>
  findMatches(withLf(text), withLf(old_text, text), withLf(new_text, text), all, all ? Infinity : MOST_COUNTED);

function adviceOnMiss(text: string, { old_text }: Args): string {
  if (old_text.includes(REDACTED))
    return `${REDACTED} stands for a hidden value, so match only the text before or after it.`;
  if (old_text.includes('\\n') && withLf(text).includes(old_text.replaceAll('\\n', '\n')))
    return 'It has a backslash and an n where the file has a line end. Send real line ends in both texts.';
  return plainForm(withLf(text)).includes(plainForm(withLf(old_text, text)))
    ? 'The file has it with other quotes, dashes, spaces or accents that look the same. Copy those, or match between them.'
    : 'Read the file and copy the text exactly, with its indentation.';
}

function edit(text: string | undefined, args: Args) {
  const { path, new_text, all } = args;
  if (text === undefined) throw new Error(`${path} does not exist. Check the path, or create it with write_file.`);
  const { matches, loose } = matchesIn(text, args);
  const { length } = matches;
  if (length === 0) throw new Error(`old_text was not found in ${path}. ${adviceOnMiss(text, args)}`);
  if (!all && length > 1) {
    const count = length < MOST_COUNTED ? length : 'many';
    throw new Error(`old_text has ${count} matches in ${path}. Add the lines around it, or set all.`);
  }
  if (length * new_text.length > MAX_FILE_BYTES) throw tooLarge(`The new ${path}`);
  const asGiven = withLf(new_text, text);
  const isReindented = loose || matches.some(({ replacement }) => replacement !== asGiven);
  const note = isReindented
    ? " Its whitespace differed from old_text, so new_text was given the file's indentation."
    : '';
  return {
    text: splice(text, matches),
    report: `Replaced ${length} ${length === 1 ? 'match' : 'matches'} in ${path}.${note}`,
  };
}

const isInsideWord = (text: string, at: number): boolean =>
  at > 0 && /^(\w\w|\d\.|\.\d)$/.test(text.slice(at - 1, at + 1));

/** Whether all that the edit would replace in `now` is text that the agent has seen, or quotes itself. */
function sparesUnseen(seen: string, now: string, args: Args): boolean {
  const { matches, loose } = matchesIn(now, args);
  const expected = matchesIn(seen, args).matches.length;
  // To quote text that it was never shown, it must have written that itself, or read it through a command.
  if (!loose && expected === 0) return true;
  if (matches.length === 0 || (args.all && matches.length > expected)) return false;

  const unindented = (part: string): string => part.replace(/^[ \t]+/gm, '');
  const [text, known] = [withLf(now), unindented(withLf(seen))];
  return matches.every(({ from, to }) => {
    // Words count whole: `x = 1` still matches after someone has made it `x = 10`.
    let [start, end] = [from, to];
    while (isInsideWord(text, start)) start--;
    while (isInsideWord(text, end)) end++;
    return known.includes(unindented(text.slice(start, end)));
  });
}

export const editFile = (host: Host, changeFile: ChangeFile): Tool<Args> => ({
  name: 'edit_file',
  description:
    'Replace old_text with new_text in a file. old_text must match only once, unless all is set. Send all your edits in one reply.',
  parameters,
  access: 'write',
  async prepare(args, scope) {
    const { path, old_text, new_text } = args;
    const place = await locate(path, scope, host);
    if (!old_text) throw new Error('old_text is empty. Give the text to replace, or create a file with write_file.');
    if (withLf(old_text) === withLf(new_text))
      throw new Error('old_text and new_text are the same. Put the change in new_text.');
    const apply = (old: string | undefined): string => edit(old, args).text;
    return {
      action: await writeAction(host, { path, place, scope }, apply, [old_text, new_text]),
      traits: ['writes'],
      async run(author) {
        const change = { ...place, author, replaces: false, apply };
        const { news, old } = await changeFile({
          ...change,
          sparesUnseen: (seen, now) => sparesUnseen(seen, now, args),
        });
        const { report } = edit(old, args);
        return news ? `${report} ${news}` : report;
      },
    };
  },
});
