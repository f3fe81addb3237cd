import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import { REDACTED } from '../../platform/secrets/secrets.ts';
import type { Tool } from '../../team/tool.ts';
import { findMatches, splice, withLf } from '../../workspace/files/matches.ts';
import { confine } from '../../workspace/files/paths.ts';
import { MAX_FILE_BYTES, tooLarge } from '../../workspace/files/text-files.ts';
import { preloadProtectedPaths } from '../../workspace/permissions/protected.ts';
import { type ChangeFile, writeAction } from './file-tool.ts';

const parameters = z.object({
  path: z.string(),
  old_text: z.string(),
  new_text: z.string(),
  all: z.boolean().optional().describe('Replace every match'),
});

/** Enough matches to tell a model how far from unique its text is. */
const MOST_COUNTED = 100;

function edit(text: string | undefined, { path, old_text, new_text, all = false }: z.infer<typeof parameters>) {
  if (text === undefined) throw new Error(`${path} does not exist. Check the path, or create it with write_file.`);
  const { matches, loose } = findMatches(
    withLf(text),
    withLf(old_text),
    withLf(new_text),
    all,
    all ? Infinity : MOST_COUNTED,
  );
  const { length } = matches;
  if (length === 0) {
    const advice = old_text.includes(REDACTED)
      ? `${REDACTED} stands for a hidden value, so match only the text before or after it.`
      : 'Read the file and copy the text exactly, with its indentation.';
    throw new Error(`old_text was not found in ${path}. ${advice}`);
  }
  if (!all && length > 1) {
    const count = length < MOST_COUNTED ? length : 'many';
    throw new Error(`old_text has ${count} matches in ${path}. Add the lines around it, or set all.`);
  }
  if (length * new_text.length > MAX_FILE_BYTES) throw tooLarge(`The new ${path}`);
  const note = loose ? " Its whitespace differed from old_text, so new_text was given the file's indentation." : '';
  return {
    text: splice(text, matches),
    report: `Replaced ${length} ${length === 1 ? 'match' : 'matches'} in ${path}.${note}`,
  };
}

export const editFile = (host: Host, changeFile: ChangeFile): Tool<z.infer<typeof parameters>> => ({
  name: 'edit_file',
  description: 'Replace old_text with new_text in a file. old_text must match only once, unless all is set.',
  parameters,
  access: 'write',
  async prepare(args, scope) {
    await preloadProtectedPaths(scope, host);
    const { path, old_text, new_text } = args;
    const place = confine(path, scope, host.dataFolder);
    if (!old_text) throw new Error('old_text is empty. Give the text to replace, or create a file with write_file.');
    if (withLf(old_text) === withLf(new_text))
      throw new Error('old_text and new_text are the same. Put the change in new_text.');
    let report = '';
    function apply(old: string | undefined): string {
      const done = edit(old, args);
      report = done.report;
      return done.text;
    }
    return {
      action: writeAction(host, { path, place, scope }, apply, [old_text, new_text]),
      traits: ['writes'],
      async run(author) {
        await changeFile({ ...place, author, replaces: false, apply });
        return report;
      },
    };
  },
});
