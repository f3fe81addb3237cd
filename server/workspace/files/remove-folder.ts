import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { program } from '../../platform/processes/programs.ts';

/** The folder's name is free at once, so a crash leaves no half of it in use. */
export async function removeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const doomed = `${folder}.${randomUUID()}.removed`;
  await rename(folder, doomed);
  await rm(doomed, { recursive: true, force: true, maxRetries: 3 }).catch(async () => {
    // Some tools, such as Go, make their folders read-only. On its way down, chmod follows no link.
    await promisify(execFile)(program('chmod'), ['-R', 'u+rwX', doomed], { cwd: '/' }).catch(() => {});
    await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
  });
}
