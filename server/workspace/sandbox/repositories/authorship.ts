// The system does not say who made a file, so this goes by when it was made.
import { lstatSync } from 'node:fs';

/** What appears while a server or a long build runs may well be the user's. */
const LONGEST_MS = 30_000;

export type Authorship = ReturnType<typeof createAuthorship>;

export function createAuthorship() {
  const runs: { from: number; to: number }[] = [];
  return {
    /** A command that began at `from` has just ended. */
    ran(from: number): void {
      const to = Date.now();
      if (to - from <= LONGEST_MS) runs.push({ from, to });
    },
    /** Whether one command made it and, if it is a file, nobody has written to it since. */
    isOwn(path: string): boolean {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats) return false;
      const times = stats.isDirectory() ? [stats.birthtimeMs] : [stats.birthtimeMs, stats.mtimeMs];
      return runs.some(({ from, to }) => times.every((time) => from <= time && time <= to));
    },
  };
}
