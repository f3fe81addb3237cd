// One conversation's mirrors, and when they are synced: before each command, every second while it runs, and after it.

import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import { log } from '../../platform/log.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { namesIn, tryStat } from '../files/paths.ts';
import { identityOf } from '../files/stamps.ts';
import { openMirrorsIn } from '../sandbox/places.ts';
import { Mirror, type Subject, subjectIn } from './mirror.ts';
import type { Mount } from './side.ts';

const SYNC_EVERY_MS = 1000;

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24);

/** Names a git directory. One that the user has made anew in the same place is another. */
const keyOf = (directory: string): string => hashOf(`${directory} ${identityOf(tryStat(directory))}`);

/** In a container's image, a folder is made anew when it is first changed. That must not happen while it is in use. */
function copyUp(directory: string): void {
  unlessFails(() => chmodSync(directory, statSync(directory).mode));
}

/** What all conversations share. While a mirror is in use, a marker file lets the next server finish its work. */
function createRegistry({ dataFolder }: Host) {
  const neighbours = neighboursIn(dataFolder);
  const markers = openMirrorsIn(dataFolder);
  /** How many commands run in each git directory, by its key. */
  const commands = new Map<string, number>();
  const markerOf = (folder: string): string =>
    join(markers, `${neighbours.self()}.${basename(folder)}.${hashOf(folder)}`);

  return {
    neighbours,
    markers,
    count: (key: string, change: number) => void commands.set(key, (commands.get(key) ?? 0) + change),
    mark(folder: string): void {
      mkdirSync(markers, { recursive: true, mode: 0o700 });
      writeFileSync(markerOf(folder), folder);
    },
    unmark: (folder: string) => rmSync(markerOf(folder), { force: true }),

    /** Whether no command, of any conversation or server, can be running in the repository. */
    isQuiet: (key: string): boolean =>
      !commands.get(key) &&
      !namesIn(markers)
        .map((name) => name.split('.'))
        .some(([server = '', marked]) => marked === key && server !== neighbours.self() && neighbours.isAlive(server)),

    /** Skips `job` if the git directory has gone. */
    async withLock(key: string, { subject }: Mirror, job: () => Promise<void>): Promise<void> {
      await neighbours.alone(`git-${key}`, () => (keyOf(subject.directory) === key ? job() : undefined));
    },
  };
}
type Registry = ReturnType<typeof createRegistry>;

const openMirror = (host: Host, folder: string, subject: Subject): Mirror =>
  new Mirror(folder, subject, host.use(openApprovedContent).noteCommits);

function finish(registry: Registry, key: string, mirror: Mirror, isIdle = () => true): Promise<void> {
  return registry.withLock(key, mirror, async () => {
    await mirror.lastSync(isIdle());
    if (registry.isQuiet(key)) await mirror.unparkGitlinks(true);
  });
}

/** Carries out what commands had done when their server was killed. */
export async function recoverMirrors(host: Host): Promise<void> {
  const registry = host.use(createRegistry);
  for (const name of namesIn(registry.markers)) {
    const [server = '', key = ''] = name.split('.');
    if (registry.neighbours.isAlive(server)) continue;
    const folder = readFileSync(join(registry.markers, name), 'utf8');
    const subject = subjectIn(folder);
    if (subject) await finish(registry, key, openMirror(host, folder, subject)).catch(log.error);
    rmSync(join(registry.markers, name), { force: true });
  }
}

export type Mirrors = ReturnType<typeof createMirrors>;

/** `root` is the folder for this conversation's mirrors. */
export function createMirrors(host: Host, root: string) {
  const registry = host.use(createRegistry);
  const open = new Map<string, { key: string; mirror: Mirror; commands: number }>();

  function use(subject: Subject) {
    if (!open.has(keyOf(subject.directory))) copyUp(subject.directory);
    const key = keyOf(subject.directory);
    const entry = open.get(key) ?? { key, mirror: openMirror(host, join(root, key), subject), commands: 0 };
    if (!open.has(key)) registry.mark(join(root, key));
    open.set(key, entry);
    entry.mirror.update(subject);
    return entry;
  }

  return {
    /**
     * Gives `run` the mounts for a command. `covered` are the folders whose `.git` is among the `subjects`.
     * When this resolves, what the command did in git is in the user's repositories.
     */
    async around<Result>(
      subjects: readonly Subject[],
      covered: ReadonlySet<string>,
      note: (text: string) => void,
      run: (mounts: Mount[]) => Promise<Result>,
    ): Promise<Result> {
      const used = subjects.map(use);
      const forEach = (job: (entry: (typeof used)[number]) => Promise<void>) =>
        Promise.all(used.map((entry) => registry.withLock(entry.key, entry.mirror, () => job(entry))));
      /** `own` is how many of a mirror's commands are this one, which has not started or has ended. */
      const sync = (own: number) =>
        forEach(async ({ mirror, commands }) => {
          await mirror.sync(commands === own);
          await mirror.parkGitlinks(covered);
        });
      function count(change: number): void {
        for (const entry of used) entry.commands += change;
        for (const { key } of used) registry.count(key, change);
      }

      let timer: NodeJS.Timeout | undefined;
      count(1);
      try {
        await sync(1);
        timer = setTimeout(
          () =>
            void sync(0)
              .catch(log.error)
              .then(() => timer?.refresh()),
          SYNC_EVERY_MS,
        );
        return await run(used.flatMap(({ mirror }) => mirror.mounts));
      } finally {
        clearTimeout(timer);
        timer = undefined;
        count(-1);
        await forEach(async ({ key, mirror, commands }) => {
          await mirror.sync(commands === 0);
          if (mirror.hasParked && registry.isQuiet(key)) await mirror.unparkGitlinks(false);
          for (const text of mirror.takeNotes()) note(text);
        }).catch(log.error);
      }
    },

    /** For when no command is running. */
    async close(): Promise<void> {
      const closing = [...open.values()].filter(({ commands }) => commands === 0);
      for (const entry of closing) {
        await finish(registry, entry.key, entry.mirror, () => entry.commands === 0).catch(log.error);
        if (entry.commands === 0 && open.delete(entry.key)) registry.unmark(join(root, entry.key));
      }
    },
  };
}
