import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import { openPermissions } from '../../library/set-up/permissions.ts';
import type { Tool } from '../../team/tool.ts';
import { type Found, MAX_FOUND_BYTES, namesListed, ripgrep, TOO_MUCH } from '../../workspace/files/ripgrep.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { UNKNOWN_CHARACTER } from '../../workspace/files/text/encodings.ts';
import { searchDocument, unsearchedDocuments } from './document-search.ts';
import { batchesByEncoding, LIST_NOT_UTF8, reachesBeyondAscii } from './legacy-search.ts';

const parameters = z.object({
  pattern: z.string().describe('Ripgrep syntax; start with (?i) to ignore case'),
  path: z.string().optional().describe('Folder or file to search'),
  context: z.number().int().min(0).optional().describe('Lines around each match'),
});

// A longer line is left out whole, since a preview could end in the middle of a secret.
const LINE_OPTIONS = ['--line-number', '--crlf', '--max-columns=2000'];
const FILE_OPTIONS = ['--with-filename', '--heading'];

/** Each file's name and numbered lines. An empty line ends a file, and a last line that was cut short is dropped. */
function filesIn(output: string): [name: string, lines: string][] {
  const files: [string, string][] = [];
  const whole = output.slice(0, output.lastIndexOf('\n') + 1);
  const emptyLine = /\n(?:\r?\n|$)/g;
  for (let at = 0, nul = whole.indexOf('\0'); nul >= 0; nul = whole.indexOf('\0', at)) {
    emptyLine.lastIndex = nul;
    files.push([whole.slice(at + './'.length, nul), whole.slice(nul + 1, emptyLine.exec(whole)?.index)]);
    at = emptyLine.lastIndex;
  }
  return files;
}

/** The lines of each file that matches, by name, with those of files in legacy encodings as they really read. */
async function linesByFile(found: Found, pattern: string, query: string[], signal: AbortSignal) {
  const files = new Map(filesIn(found.output));
  let { warning } = found;
  // A pattern of ASCII has matched in those files already, and only the lines that it found are garbled.
  const suspects = reachesBeyondAscii(pattern)
    ? namesListed((await found.again(LIST_NOT_UTF8, [found.start])).output)
    : [...files].filter(([, lines]) => lines.includes(UNKNOWN_CHARACTER)).map(([name]) => name);
  let room = MAX_FOUND_BYTES;
  for (const { encoding, names } of await batchesByEncoding(found.root, suspects, signal)) {
    const more = await found.again([...FILE_OPTIONS, `--encoding=${encoding}`, ...query], names);
    for (const name of names) files.delete(name);
    for (const [name, lines] of filesIn(more.output)) files.set(name, lines);
    room -= more.output.length;
    warning ||= room < 0 ? TOO_MUCH : more.warning;
    if (room < 0) break;
  }
  return { files: [...files].sort(([a], [b]) => (a < b ? -1 : 1)), warning };
}

export const searchFiles = ({ dataFolder, use }: Host): Tool<z.infer<typeof parameters>> => ({
  name: 'search_files',
  description: 'Find lines that match a regular expression, as path:line:text. Skips ignored and credential files.',
  parameters,
  access: 'read',
  prepare: ({ pattern, path = '.', context: around = 0 }) => ({
    async run(context) {
      const query = [...LINE_OPTIONS, `--context=${around}`, '--no-context-separator', '--regexp', pattern];
      const found = await ripgrep([...FILE_OPTIONS, ...query], path, context, dataFolder);
      const { output, start, isFile } = found;
      const permissionFor = use(openPermissions).readPermissionOf(context);
      const isOpen = (name: string) => !isSensitive(name) && permissionFor(name) === 'allow';
      if (isFile && (isSensitive(path) || !isOpen(start)))
        throw new Error(`${path} is closed to searches. Try read_file.`);

      const inDocument = await searchDocument(found, query, context.signal);
      if (inDocument) return inDocument;
      const { files, warning } = await linesByFile(found, pattern, query, context.signal);
      let text = '';
      for (const [name, lines] of files) {
        if (!isOpen(name)) continue;
        for (const line of lines.split('\n')) {
          if (text.length > MAX_FOUND_BYTES) return TOO_MUCH + text;
          text += `${text && '\n'}${name}:${line.endsWith('\r') ? line.slice(0, -1) : line}`;
        }
      }
      if (text) return warning + text;
      // Ripgrep says in its own words that a binary file matches, when it was asked for by name.
      if (isFile && output) return `${warning}${start} is binary, and matches.`;
      return `${warning}No matches.${await unsearchedDocuments(found, isOpen)}`;
    },
  }),
});
