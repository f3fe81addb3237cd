import type { Rewind } from '../../shared/state/rewinds.ts';

/** Whether the rewind at `seq` undid another. One that takes back an undo is a rewind again. */
export function isUndo(rewinds: readonly Rewind[], seq: number): boolean {
  const to = rewinds.find((rewind) => rewind.seq === seq)?.to;
  const target = rewinds.find((rewind) => rewind.seq - 1 === to);
  return target !== undefined && !isUndo(rewinds, target.seq);
}
