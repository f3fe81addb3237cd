// Ends a command that takes too much memory, processes or temporary space. An ordinary user can count on no cgroup, and
// root is exempt from the system's limit on processes, so Muster looks for itself. A short command ends before the first look.
import { totalmem } from 'node:os';
import type { Host } from '../../../app/feature.ts';
import { log } from '../../../platform/log.ts';
import { privateFoldersOf } from '../../../workspace/sandbox/places.ts';
import { createTemporarySpace, type TemporarySpace } from './temporary-space.ts';
import { bytesWritten, processTree, usesMoreMemory } from './usage.ts';

const LOOK_MS = 500;
const MB = 1024 * 1024;

interface Watched {
  pid: number;
  end(reason: string): void;
  written: number;
  /** Between the last two looks. Until the first, it may be anything. */
  justWritten: number;
}

const inWords = (bytes: number): string => `${Math.round(bytes / MB).toLocaleString('en')} MB`;
const remedy = (setting: string): string => `or ask the user to raise limits.${setting} in the settings.`;
const overSpace = (bytes: number): string =>
  `/tmp and ~ have passed their limit of ${inWords(bytes)}. Delete files there, ${remedy('temporaryMegabytes')}`;

export type CommandLimits = ReturnType<typeof createCommandLimits>;

export function createCommandLimits(host: Host) {
  /** By conversation, whose sandboxed commands share their folders. */
  const spaces = new Map<string, { space: TemporarySpace; writers: Set<Watched> }>();
  const allowedSpace = (): number => host.settings().limits.temporaryMegabytes * MB;

  function spaceOf(conversation: string) {
    const { home, tmp } = privateFoldersOf(host.dataFolder, conversation);
    const known = spaces.get(conversation) ?? {
      space: createTemporarySpace([home, tmp], host.dataFolder),
      writers: new Set<Watched>(),
    };
    spaces.set(conversation, known);
    return known;
  }

  function checkProcesses(command: Watched): void {
    const { commandProcesses: most, commandMemoryPercent: percent } = host.settings().limits;
    const memory = (Math.min(totalmem(), process.constrainedMemory() || Infinity) * percent) / 100;
    const { ids, tasks } = processTree(command.pid, most);
    if (tasks > most) {
      command.end(`Ended at the limit of ${most} processes and threads. Start fewer, ${remedy('commandProcesses')}`);
    } else if (usesMoreMemory(ids, memory)) {
      command.end(`Ended at the limit of ${inWords(memory)} of memory. Use less, ${remedy('commandMemoryPercent')}`);
    } else {
      const written = bytesWritten(ids);
      [command.written, command.justWritten] = [written, written - command.written];
    }
  }

  return {
    /**
     * Watches the process `pid`. `conversation` is given for a sandboxed one. Returns the function to call at its end,
     * which gives a warning if the command has left too much behind.
     */
    watch(pid: number, conversation: string | undefined, end: (reason: string) => void) {
      const command: Watched = { pid, end, written: 0, justWritten: Infinity };
      const { space, writers } = conversation ? spaceOf(conversation) : {};
      writers?.add(command);

      async function look(): Promise<void> {
        checkProcesses(command);
        // A server that only happens to be running is not to blame.
        const isBusiest = [...(writers ?? [])].every(({ justWritten }) => justWritten <= command.justWritten);
        const passed = isBusiest && (await space?.exceeded(allowedSpace()));
        if (passed) end(`Ended because ${overSpace(passed)}`);
      }
      const timer = setInterval(() => look().catch(log.error), LOOK_MS).unref();

      return async (): Promise<string | undefined> => {
        clearInterval(timer);
        writers?.delete(command);
        const passed = await space?.exceeded(allowedSpace()).catch(() => undefined);
        return passed ? overSpace(passed) : undefined;
      };
    },
    forget: (conversation: string): void => void spaces.delete(conversation),
  };
}
