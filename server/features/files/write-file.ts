import { z } from 'zod';
import { confine } from '../../workspace/files/paths.ts';
import { fileTool, writeAction } from './file-tool.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import type { Workbench } from './workbench.ts';

const parameters = z.object({ path: z.string(), content: z.string() });

export const writeFile = (bench: Workbench) =>
  fileTool({
    name: 'write_file',
    description: 'Create a file and its folders, or replace a file that you have read in full with read_file.',
    parameters,
    access: 'write',
    locate({ path }, scope) {
      if (path.startsWith(OUTPUT_PREFIX)) throw new Error('Saved output cannot be written. Use another path.');
      if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file; its folders are made for you.`);
      return confine(path, scope, bench.dataFolder);
    },
    action: (place, { path, content }, scope) =>
      writeAction(bench, { path, place, scope }, () => content, ['', content]),
    async run(place, { path, content }, author) {
      const isNew = await bench.changeFile({ ...place, author, replaces: true, apply: () => content });
      return `${isNew ? 'Created' : 'Replaced'} ${path} (${Buffer.byteLength(content)} bytes).`;
    },
  });
