import { z } from 'zod';
import type { Tool } from '../team/ports.ts';
import { confine } from '../workspace/paths.ts';
import { readText } from '../workspace/text-files.ts';
import { withNote } from './cut.ts';
import { OUTPUT_PREFIX } from './saved-output.ts';
import type { Workbench } from './workbench.ts';

// Models often send 0 for "from the start", so it is taken as 1.
const parameters = z.object({
  path: z.string().describe('Relative to the workspace'),
  offset: z.int32().min(0).optional().describe('First line, from 1'),
  limit: z.int32().min(1).optional().describe('Number of lines'),
  column: z.int32().min(0).optional().describe('Only to continue a cut line'),
});

export const readFile = ({ dataFolder, memory, output }: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'read_file',
  description: 'Read a text file, up to 2,000 lines or 50 KB at a time.',
  parameters,
  access: 'read',
  action: ({ path }) => ({ kind: 'read', target: path }),
  async run(args, context) {
    const { path } = args;
    if (path.startsWith(OUTPUT_PREFIX)) {
      return output.page(await output.readSaved(context.conversation, path), path, args).shown || '[No output.]';
    }
    const file = confine(path, context.workspace, dataFolder);
    const found = readText(file, path);
    if (!found) {
      memory.forget(file, context);
      throw new Error(`${path} does not exist. Use list_files to find the right path.`);
    }
    const { shown, from, to } = output.page(found.text, path, args);
    memory.read(file, context, found.text, from, to);
    if (!found.exact) return withNote(shown, 'This file is not UTF-8. \uFFFD marks bytes that could not be read.');
    return shown || '[The file is empty.]';
  },
});
