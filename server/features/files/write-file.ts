import { z } from 'zod';
import type { Tool } from '../../team/tool.ts';
import { confine } from '../../workspace/files/paths.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import { writeAction } from './file-tool.ts';
import type { Workbench } from './workbench.ts';

const parameters = z.object({ path: z.string(), content: z.string() });

export const writeFile = (bench: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'write_file',
  description: 'Create a file and its folders, or replace a file that you have read in full with read_file.',
  parameters,
  access: 'write',
  prepare({ path, content }, scope) {
    if (path.startsWith(OUTPUT_PREFIX)) throw new Error('Saved output cannot be written. Use another path.');
    if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file; its folders are made for you.`);
    const place = confine(path, scope, bench.dataFolder);
    return {
      action: writeAction(bench, { path, place, scope }, () => content, ['', content]),
      traits: ['writes'],
      async run(author) {
        const isNew = await bench.changeFile({ ...place, author, replaces: true, apply: () => content });
        return `${isNew ? 'Created' : 'Replaced'} ${path} (${Buffer.byteLength(content)} bytes).`;
      },
    };
  },
});
