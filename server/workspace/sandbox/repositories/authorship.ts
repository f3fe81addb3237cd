// Guesses whether a sandboxed command made a file, from when it was made, since the system does not record who did.
import { lstatSync } from 'node:fs';

/** What appears while a server or a long build runs may well be the user's. */
const LONGEST_MS = 30_000;

export function createAuthorship() {
  const runs: { from: number; to: number }[] = [];
  return {
    /** A command that began at `from` has just ended. */
    recordRun(from: number): void {
      const to = Date.now();
      if (to - from <= LONGEST_MS) runs.push({ from, to });
    },
    /** Whether one command made it and, if it is a file, nobody has written to it since. */
    isFromCommand(path: string): boolean {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats) return false;
      const times = stats.isDirectory() ? [stats.birthtimeMs] : [stats.birthtimeMs, stats.mtimeMs];
      return runs.some(({ from, to }) => times.every((time) => from <= time && time <= to));
    },
  };
}
