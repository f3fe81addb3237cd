import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { program } from '../../platform/processes/programs.ts';
import { runProgram } from '../../platform/processes/start.ts';

/** Renames the folder first, so that a crash cannot leave half of it in use. */
export async function removeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const trash = `${folder}.${randomUUID()}.removed`;
  await rename(folder, trash);
  await rm(trash, { recursive: true, force: true, maxRetries: 3 }).catch(async () => {
    // Some tools, such as Go, make their folders read-only. A recursive chmod follows no link.
    await runProgram(program('chmod'), ['-R', 'u+rwX', trash]).catch(() => {});
    await rm(trash, { recursive: true, force: true, maxRetries: 3 });
  });
}
