import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { MAX_FOUND_BYTES, ripgrep, TOO_MUCH } from '../../workspace/files/ripgrep.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { readPermissionOf } from './file-tool.ts';

const parameters = z.object({
  pattern: z.string().describe('Ripgrep syntax; start with (?i) to ignore case'),
  path: z.string().optional().describe('Folder or file to search'),
});

// A longer line is left out whole, since a preview could end in the middle of a secret.
const OPTIONS = ['--line-number', '--with-filename', '--heading', '--crlf', '--max-columns=2000'];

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
  return files.sort(([a], [b]) => (a < b ? -1 : 1));
}

export const searchFiles = ({ dataFolder }: Host): Tool<z.infer<typeof parameters>> => ({
  name: 'search_files',
  description: 'Find lines that match a regular expression, as path:line:text. Skips ignored and credential files.',
  parameters,
  access: 'read',
  prepare: ({ pattern, path = '.' }) => ({
    async run(context) {
      const { output, start, isFile, warning } = await ripgrep(
        [...OPTIONS, '--regexp', pattern],
        path,
        context,
        dataFolder,
      );
      const permissionFor = readPermissionOf(context);
      const isOpen = (name: string) => !isSensitive(name) && permissionFor(name) === 'allow';
      if (isFile && (isSensitive(path) || !isOpen(start)))
        throw new Error(`${path} is closed to searches. Try read_file.`);

      let text = '';
      for (const [name, lines] of filesIn(output)) {
        if (!isOpen(name)) continue;
        for (const line of lines.split('\n')) {
          if (text.length > MAX_FOUND_BYTES) return TOO_MUCH + text;
          text += `${text && '\n'}${name}:${line.endsWith('\r') ? line.slice(0, -1) : line}`;
        }
      }
      // Ripgrep says in its own words that a binary file matches, when it was asked for by name.
      return warning + (text || (isFile && output ? `${start} is binary, and matches.` : 'No matches.'));
    },
  }),
});
