import { z } from 'zod';
import { clip } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { withLineEndsOf } from '../../workspace/files/text/line-ends.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import { type ChangeFile, writeAction } from './file-tool.ts';
import { locate } from './locate.ts';

const parameters = z.object({ path: z.string(), content: z.string() });

/** A comment such as "// ... rest of the code unchanged", which a model writes in place of what it means to keep. */
const OMISSION =
  /^[ \t]*(?:\/\/|#|--|\{?\/\*|<!--)(?=.*(?:\.\.\.|…))[ .…([]*(?:(?:the )?rest of|existing|unchanged|remaining|previous|same as before)\b.*/gim;

/** Text under such a name would pass for the document that was asked for, until someone opens it. */
const isFalseDocument = (path: string, content: string): boolean =>
  /\.((doc|xls|ppt)[xm]|od[tsp])$/i.test(path) || (/\.pdf$/i.test(path) && !content.startsWith('%PDF-'));

function replacing(old: string | undefined, content: string): string {
  if (old === undefined) return content;
  const omission = content.length < old.length && content.match(OMISSION)?.find((line) => !old.includes(line.trim()));
  if (!omission) return withLineEndsOf(old, content);
  throw new Error(
    `Nothing was written: the line "${clip(omission.trim(), 100)}" would take the place of the code that it stands for. Send the whole file, or use edit_file.`,
  );
}

export const writeFile = (host: Host, changeFile: ChangeFile): Tool<z.infer<typeof parameters>> => ({
  name: 'write_file',
  description: 'Create a file and its folders, or replace a file that you have read in full with read_file.',
  parameters,
  access: 'write',
  async prepare({ path, content }, scope) {
    if (path.startsWith(OUTPUT_PREFIX)) throw new Error('Saved output cannot be written. Use another path.');
    if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file; its folders are made for you.`);
    if (isFalseDocument(path, content))
      throw new Error(`Text saved as ${path} would not open. Make the document with a skill or a program.`);
    const place = await locate(path, scope, host);
    const apply = (old: string | undefined): string => replacing(old, content);
    return {
      action: await writeAction(host, { path, place, scope }, apply, ['', content]),
      traits: ['writes'],
      async run(author) {
        const { old } = await changeFile({ ...place, author, replaces: true, apply });
        const note = apply(old) === content ? '' : ` It keeps its ${old?.includes('\n') ? 'CRLF' : 'CR'} line ends.`;
        return `${old === undefined ? 'Created' : 'Replaced'} ${path} (${Buffer.byteLength(content)} bytes).${note}`;
      },
    };
  },
});
