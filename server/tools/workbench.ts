import { resolve } from 'node:path';
import type { Host } from '../feature.ts';
import { createFileMemory } from '../workspace/file-memory.ts';
import { realPath } from '../workspace/paths.ts';
import { createFileChanger } from '../workspace/shared-files.ts';
import { createOutput } from './output.ts';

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
