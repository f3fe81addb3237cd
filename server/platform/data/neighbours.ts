// Locks and liveness among the servers on one data folder. Both use SQLite's file locks, which the system releases however a process ends.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { LRUCache } from 'lru-cache';
import { nanoid } from 'nanoid';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { keyedMutex } from '../keyed-mutex.ts';
import { LOCK, tryStatement } from './lock.ts';

const KEPT_OPEN = 32;
const POLL_MS = 5;
const HEARTBEAT_MS = 1000;
/** A server that shows no life for this long is frozen. Its locks are never taken from it, since it may go on. */
export const FROZEN_MS = 10_000;

export const frozenNeighbour = (): Refusal => new Refusal('storage', 'another server has stopped in mid-work');

const touchedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** If this fails, whoever waits gives up sooner. */
const touch = (file: string): void => unlessFails(() => utimesSync(file, new Date(), new Date()));

const sharedMark = (dataFolder: string): string => join(dataFolder, 'locks/shared');

/** Makes every server on this data folder take locks from now on. A server that is alone needs none. */
export function shareDataFolder(dataFolder: string): void {
  mkdirSync(join(dataFolder, 'locks'), { recursive: true, mode: 0o700 });
  writeFileSync(sharedMark(dataFolder), '');
}

export type Neighbours = ReturnType<typeof neighboursIn>;

/** It touches no file until it is used. */
export function neighboursIn(dataFolder: string) {
  const folder = join(dataFolder, 'locks');
  const markOf = (server: string): string => join(folder, `server-${server}`);
  /** The latest sign of life of whoever has each lock that this server wants. */
  const heartbeats = new Map<string, { touched: number; seen: number }>();
  /** Lock files that are open and not in use. Opening one costs several times as much as locking it. */
  const idle = new LRUCache<string, Database.Database>({
    max: KEPT_OPEN,
    // A connection is deleted from here to be used.
    dispose: (db, _, reason) => reason !== 'delete' && db.close(),
  });
  const mutex = keyedMutex();
  let own: { id: string; mark: unknown } | undefined;

  function isAlive(server: string): boolean {
    if (server === own?.id) return true;
    if (!existsSync(markOf(server))) return false;
    const db = new Database(markOf(server));
    try {
      return !tryStatement(db, 'PRAGMA schema_version');
    } finally {
      db.close();
    }
  }

  function register() {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Removes the marks of dead servers. A recent mark stays, since its server may be about to lock it.
    for (const server of readdirSync(folder).flatMap((name) => /^server-(.*)/.exec(name)?.[1] ?? []))
      if (touchedAt(markOf(server)) < Date.now() - 60_000 && !isAlive(server)) rmSync(markOf(server), { force: true });
    const id = nanoid();
    const mark = new Database(markOf(id));
    mark.exec(LOCK);
    return { id, mark };
  }

  /** Returns a function that releases the lock, or nothing if the server that has it is frozen. */
  async function lock(file: string): Promise<(() => void) | undefined> {
    if (!existsSync(file)) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      idle.get(file)?.close();
      idle.delete(file);
    }
    const db = idle.get(file) ?? new Database(file);
    idle.delete(file);
    for (;;) {
      if (tryStatement(db, LOCK)) {
        heartbeats.delete(file);
        touch(file);
        const heartbeat = setInterval(touch, HEARTBEAT_MS, file).unref();
        return () => {
          clearInterval(heartbeat);
          db.exec('ROLLBACK');
          idle.set(file, db);
        };
      }
      const [last, touched] = [heartbeats.get(file), touchedAt(file)];
      if (last?.touched !== touched) heartbeats.set(file, { touched, seen: performance.now() });
      else if (performance.now() - last.seen > FROZEN_MS) return void idle.set(file, db);
      await sleep(POLL_MS);
    }
  }

  async function locked<Result>(name: string, job: () => Result | Promise<Result>): Promise<Result> {
    // Whoever waits holds a second lock, so that a busy server cannot take one turn after another.
    const leaveQueue = await lock(join(folder, `${name}.next`));
    const release = await lock(join(folder, name)).finally(leaveQueue);
    if (!release) throw frozenNeighbour();
    try {
      return await job();
    } finally {
      release();
    }
  }

  return {
    isAlive,

    /** What the others know this server by, for as long as it lives. */
    self(): string {
      own ??= register();
      return own.id;
    },

    /** Runs `job` while no server, this one included, runs another under this name. */
    alone: <Result>(name: string, job: () => Result | Promise<Result>): Promise<Result> =>
      mutex(() => (existsSync(sharedMark(dataFolder)) ? locked(name, job) : job()), [name]),
  };
}
