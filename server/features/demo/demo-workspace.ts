import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Feature, Host } from '../../app/feature.ts';
import { isInside } from '../../workspace/files/paths.ts';
import { removeFolder } from '../../workspace/files/remove-folder.ts';
import { stateFolder } from '../../workspace/files/state-folder.ts';
import { SAMPLE_FILES } from './sample-project.ts';

/** A new folder that holds the sample project. */
export async function createDemoWorkspace(): Promise<string> {
  await mkdir(stateFolder('demos'), { recursive: true });
  const folder = await mkdtemp(join(stateFolder('demos'), 'muster-demo-'));
  await Promise.all(Object.entries(SAMPLE_FILES).map(([name, text]) => writeFile(join(folder, name), text)));
  return folder;
}

/** Removes a demo's workspace with its conversation, unless another works there, as a fork does. */
export const createDemoCleanup = ({ store }: Host): Feature => ({
  async erase(_, listing) {
    if (!listing?.demo || dirname(listing.workspace) !== stateFolder('demos')) return;
    if ((await store.list()).some(({ workspace }) => isInside(listing.workspace, workspace))) return;
    await removeFolder(listing.workspace);
  },
});
