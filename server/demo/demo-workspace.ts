import { mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SAMPLE_FILES } from './sample-project.ts';

/** A new temporary folder that holds the sample project. */
export async function createDemoWorkspace(): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'muster-demo-')));
  await Promise.all(Object.entries(SAMPLE_FILES).map(([name, text]) => writeFile(join(folder, name), text)));
  return folder;
}
