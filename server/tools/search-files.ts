import { z } from 'zod';
import type { Tool } from '../team/ports.ts';
import { ripgrep } from '../workspace/ripgrep.ts';
import type { Workbench } from './workbench.ts';

const parameters = z.object({
  pattern: z.string().describe('Ripgrep syntax; start with (?i) to ignore case'),
  path: z.string().optional().describe('Folder or file to search'),
});

// A longer line is left out whole, since a preview could end in the middle of a secret.
const OPTIONS = ['--line-number', '--with-filename', '--no-heading', '--crlf', '--max-columns=2000'];

export const searchFiles = ({ dataFolder, output }: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'search_files',
  description: 'Find lines that match a regular expression, as path:line:text. Skips what .gitignore ignores.',
  parameters,
  access: 'read',
  action: () => undefined,
  async run({ pattern, path = '.' }, context) {
    const { lines, warning } = await ripgrep([...OPTIONS, '--regexp', pattern], path, context, dataFolder);
    return output.firstPage(lines.length ? lines : ['No matches.'], warning, context);
  },
});
