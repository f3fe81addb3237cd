// Watches single folders through Linux's inotify, and knows when its events cannot be trusted.
import { readFileSync, statfsSync, watch } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Path } from '../files/paths.ts';

/** File systems that only this kernel writes to. A network or a virtual machine's host changes files with no event. */
const LOCAL = new Set(
  Object.values({
    ext: 0xef53,
    xfs: 0x58465342,
    btrfs: 0x9123683e,
    zfs: 0x2fc12fc1,
    f2fs: 0xf2f52010,
    bcachefs: 0xca451a4e,
    tmpfs: 0x01021994,
    overlay: 0x794c7630,
  }),
);

const limitOn = (name: string): number =>
  unlessFails(() => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'))) ?? 0;

/** The user's editor needs watches too. */
const MAX_WATCHES = limitOn('max_user_watches') / 2;
/** Well under the queue's length, since the rest of the process shares the queue, and its events are not counted here. */
const MAX_BURST = limitOn('max_queued_events') / 4;

let watches = 0;
let burst = 0;
let overflows = 0;

/**
 * Resolves once the events of every change so far have been delivered. The kernel queues an event within the system
 * call that makes the change, and Node empties the queue when it polls, which it does between any two turns.
 */
export async function eventsDelivered(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Node does not say when the queue has overflowed. But it reads a full queue in one go, so a burst gives that away. */
function countEvent(): void {
  if (burst++ === 0) void eventsDelivered().then(() => (burst = 0));
  if (burst > MAX_BURST) overflows++;
}

/** Grows whenever events may have been dropped. */
export const overflowCount = (): number => overflows;

export const canWatch = (folder: Buffer): boolean => process.platform === 'linux' && LOCAL.has(statfsSync(folder).type);

export interface Watch {
  isOpen: boolean;
  close(): void;
}

/** `onEvent` gets the name of the entry that changed, or `.` for the folder itself. Undefined if no watch is left. */
export function watchFolder(folder: Buffer, onEvent: (name: Path) => void): Watch | undefined {
  if (watches >= MAX_WATCHES) return undefined;
  const handle = unlessFails(() =>
    watch(Buffer.concat([folder, Buffer.from('/.')]), { persistent: false, encoding: 'latin1' }, (_, name) => {
      countEvent();
      // Node reads for as long as events come, so a program that writes without a pause would hold up the server.
      if (burst > MAX_BURST) self.close();
      else onEvent(name ?? '.');
    }),
  );
  if (!handle) return undefined;
  watches++;
  const self: Watch = {
    isOpen: true,
    close() {
      if (!self.isOpen) return;
      self.isOpen = false;
      watches--;
      handle.close();
      // The kernel confirms it with an event, which takes a place in the queue.
      countEvent();
    },
  };
  handle.on('error', () => {
    overflows++;
    self.close();
  });
  return self;
}
