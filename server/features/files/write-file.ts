import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { confine } from '../../workspace/files/paths.ts';
import { preloadProtectedPaths } from '../../workspace/permissions/protected.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import { type ChangeFile, writeAction } from './file-tool.ts';

const parameters = z.object({ path: z.string(), content: z.string() });

export const writeFile = (host: Host, changeFile: ChangeFile): Tool<z.infer<typeof parameters>> => ({
  name: 'write_file',
  description: 'Create a file and its folders, or replace a file that you have read in full with read_file.',
  parameters,
  access: 'write',
  async prepare({ path, content }, scope) {
    await preloadProtectedPaths(scope, host);
    if (path.startsWith(OUTPUT_PREFIX)) throw new Error('Saved output cannot be written. Use another path.');
    if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file; its folders are made for you.`);
    const place = confine(path, scope, host.dataFolder);
    return {
      action: writeAction(host, { path, place, scope }, () => content, ['', content]),
      traits: ['writes'],
      async run(author) {
        const isNew = await changeFile({ ...place, author, replaces: true, apply: () => content });
        return `${isNew ? 'Created' : 'Replaced'} ${path} (${Buffer.byteLength(content)} bytes).`;
      },
    };
  },
});
