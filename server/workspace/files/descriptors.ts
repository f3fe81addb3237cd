import { closeSync } from 'node:fs';
import { openReal } from './disk.ts';
import { toPath } from './paths.ts';

/** Gives `start` a descriptor for each real path, for a process to inherit. They are closed when it returns. */
export function withDescriptors<Result>(paths: readonly string[], start: (descriptors: number[]) => Result): Result {
  const descriptors: number[] = [];
  try {
    for (const path of paths) descriptors.push(openReal(toPath(path)));
    return start(descriptors);
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
