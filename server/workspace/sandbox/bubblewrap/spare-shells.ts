// To make a sandbox takes longer than most commands do. So after each command, the next one's is made while the model thinks.
import { isRunning, killShell, type Shell } from '../../../platform/processes/processes.ts';

/** Lets the command's result reach the model first. */
const DELAY_MS = 15;
const MAX_SPARES = 8;

export function createSpareShells() {
  const spares: { key: string; shell: Promise<Shell> }[] = [];
  const timers = new Set<NodeJS.Timeout>();

  function keepLast(count: number): void {
    for (const { shell } of spares.splice(0, spares.length - count)) shell.then(killShell).catch(() => {});
  }

  return {
    /** `key` stands for everything that the sandbox is made from. */
    async take(key: string): Promise<Shell | undefined> {
      const index = spares.findIndex((spare) => spare.key === key);
      const shell = index < 0 ? undefined : await spares.splice(index, 1)[0]?.shell.catch(() => undefined);
      return shell && isRunning(shell) ? shell : undefined;
    },

    /** `start` gives no shell if the key is out of date by then. */
    prepare(key: string, start: () => Promise<Shell> | undefined): void {
      const timer = setTimeout(() => {
        timers.delete(timer);
        const shell = start();
        // The next command will meet the same failure, and report it.
        shell?.catch(() => {});
        if (shell) spares.push({ key, shell });
        keepLast(MAX_SPARES);
      }, DELAY_MS);
      timers.add(timer);
    },

    stop(): void {
      for (const timer of timers) clearTimeout(timer);
      timers.clear();
      keepLast(0);
    },
  };
}
