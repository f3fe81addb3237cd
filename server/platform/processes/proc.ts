import { readFileSync } from 'node:fs';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

/** One of Linux's files about a process. Empty if the process has ended, which it may do at any moment. */
export const readProcessFile = (id: number | string, file: string): string =>
  unlessFails(() => readFileSync(`/proc/${id}/${file}`, 'latin1')) ?? '';
