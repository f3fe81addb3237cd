import { z } from 'zod';
import type { Tool } from '../team/ports.ts';
import { confine } from '../workspace/paths.ts';
import { OUTPUT_PREFIX } from './saved-output.ts';
import type { Workbench } from './workbench.ts';

const parameters = z.object({ path: z.string(), content: z.string() });

export const writeFile = ({ dataFolder, changeFile }: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'write_file',
  description: 'Create a file and its folders, or replace a file that you have read in full.',
  parameters,
  access: 'write',
  action: ({ path }) => ({ kind: 'write', target: path }),
  async run({ path, content }, context) {
    if (path.startsWith(OUTPUT_PREFIX)) throw new Error('Saved output cannot be written. Use another path.');
    if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file; its folders are made for you.`);
    const file = confine(path, context.workspace, dataFolder);
    const isNew = await changeFile({ file, name: path, author: context, replaces: true, apply: () => content });
    return `${isNew ? 'Created' : 'Replaced'} ${path} (${Buffer.byteLength(content)} bytes).`;
  },
});
