// What a command and all that it started are using. Only Linux says, so elsewhere it is nothing.
import { readdirSync, statfsSync, statSync } from 'node:fs';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { readProcessFile } from '../../../platform/processes/proc.ts';

/** The sum of the numbers that `fields` finds in one file of each process. */
const total = (ids: string[], file: string, fields: RegExp): number =>
  ids
    .flatMap((id) => [...readProcessFile(id, file).matchAll(fields)])
    .reduce((sum, [, number]) => sum + Number(number), 0);

/** The process `pid` and those below it. `tasks` counts their threads too, and stops once it has passed `most`. */
export function processTree(pid: number, most: number): { ids: string[]; tasks: number } {
  const ids = [`${pid}`];
  let threads = 0;
  for (const id of ids) {
    if (ids.length + threads > most) break;
    const tasks = unlessFails(() => readdirSync(`/proc/${id}/task`)) ?? [id];
    threads += tasks.length - 1;
    for (const task of tasks)
      for (const child of readProcessFile(id, `task/${task}/children`).match(/\d+/g) ?? []) ids.push(child);
  }
  return { ids, tasks: ids.length + threads };
}

/** Files in a sandbox's own /dev/shm take memory that no process shows. */
function sharedFileBytes(id: string): number {
  const folder = `/proc/${id}/root/dev/shm`;
  if (statSync(folder).dev === statSync('/dev/shm').dev) return 0;
  const { blocks, bfree, bsize } = statfsSync(folder);
  return (blocks - bfree) * bsize;
}

/** Only memory in use counts, since runtimes reserve far more. Mapped files do not, as the system can drop them. */
export function usesMoreMemory(ids: string[], bytes: number): boolean {
  const inFiles = unlessFails(() => sharedFileBytes(ids.at(-1) ?? '')) ?? 0;
  const exceeds = (file: string, own: RegExp, shared: RegExp): boolean =>
    total(ids, file, own) * 1024 + Math.max(total(ids, file, shared) * 1024, inFiles) > bytes;
  // The first is quick, but counts a page once for each process that shares it.
  return (
    exceeds('status', /^(?:RssAnon|VmSwap):\s*(\d+)/gm, /^RssShmem:\s*(\d+)/gm) &&
    exceeds('smaps_rollup', /^(?:Pss_Anon|SwapPss):\s*(\d+)/gm, /^Pss_Shmem:\s*(\d+)/gm)
  );
}

/** It includes what children wrote before they ended. */
export const bytesWritten = (ids: string[]): number => total(ids, 'io', /^wchar: (\d+)/gm);
