import { resolve } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { createFileMemory } from '../../workspace/files/file-memory.ts';
import { realPath } from '../../workspace/files/paths.ts';
import { createFileChanger } from '../../workspace/files/shared-files.ts';
import { createOutput } from '../output/output.ts';

/** What the work tools have in common. */
export type Workbench = ReturnType<typeof createWorkbench>;

export function createWorkbench(host: Host) {
  const { secrets } = host;
  const dataFolder = realPath(resolve(host.dataFolder));
  const memory = createFileMemory();
  return {
    host,
    dataFolder,
    secrets,
    memory,
    changeFile: createFileChanger(memory, secrets),
    output: createOutput(dataFolder, secrets),
  };
}
