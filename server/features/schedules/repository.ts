// Schedules as the store holds them.
import { hash } from 'node:crypto';
import type { Run, Schedule } from '../../../shared/api/schedules.ts';
import { SCHEDULE_LIMITS } from '../../../shared/api/schedules.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { noteRevoked, wasRevoked } from '../../platform/data/revocations.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { coalesce } from './coalesce.ts';

export const RECORD_KIND = 'schedule';

/** A run keeps its `task` and `data` until they are sent, so that a repeat after a crash is the same message even after an edit. */
export type StoredRun = Run & { task?: string; data?: string };

export interface StoredSchedule extends Omit<Schedule, 'runs' | 'waiting' | 'url' | 'problem'> {
  runs: StoredRun[];
  /** Its webhook's deliveries, the oldest first: those that have yet to run, and all the latest. */
  waiting?: { at: number; data: string }[];
  received?: { at: number; digest?: string }[];
}

interface ScheduleRecord {
  /** The order of creation, in which schedules are listed. */
  rank: number;
  schedule: StoredSchedule;
}

export const openRun = ({ runs }: StoredSchedule): StoredRun | undefined =>
  runs.find(({ endedAt }) => endedAt === undefined);

/** The run that the next one has to wait for. A paused one may never be resumed, so it holds up nothing. */
export function activeRun(schedule: StoredSchedule): StoredRun | undefined {
  const run = openRun(schedule);
  return run?.state === 'paused' ? undefined : run;
}

export type Repository = ReturnType<typeof createRepository>;

const noSuchSchedule = (id: string): Refusal => new Refusal('not_found', `There is no schedule "${clip(id, 100)}".`);

/** Reads and writes schedules with their runs. Any server may change one at any time, so nothing is cached. */
export function createRepository({ records, signals, dataFolder }: Host) {
  const mutex = keyedMutex();

  /** Those of every webhook that this server has read. */
  const secrets = new Set<string>();

  function revokeSecret({ secret }: StoredSchedule): void {
    if (secret) noteRevoked(dataFolder, hash('sha256', secret));
  }

  const read = coalesce(async () => {
    const all = (await records.records(RECORD_KIND))
      .map(({ version, json }) => ({ version, ...(JSON.parse(json) as ScheduleRecord) }))
      .sort((a, b) => a.rank - b.rank);
    for (const { schedule } of all) if (schedule.secret) secrets.add(schedule.secret);
    return all;
  });

  async function find(id: string) {
    const found = (await read()).find(({ schedule }) => schedule.id === id);
    if (!found) throw noSuchSchedule(id);
    return found;
  }

  async function put(record: ScheduleRecord, version: number): Promise<boolean> {
    const stored = await records.putRecord(RECORD_KIND, record.schedule.id, JSON.stringify(record), version);
    if (stored) signals.emit('records', { kind: RECORD_KIND });
    return stored;
  }

  async function addIfRoom(schedule: StoredSchedule): Promise<StoredSchedule> {
    const others = await read();
    if (others.length >= SCHEDULE_LIMITS.schedules)
      throw new Refusal('too_large', `The limit is ${SCHEDULE_LIMITS.schedules} schedules. Delete one first.`);
    await put({ rank: (others.at(-1)?.rank ?? 0) + 1, schedule }, 0);
    return schedule;
  }

  /** `edit` is called again if someone else wrote meanwhile. It changes nothing by returning what it was given. */
  async function change(id: string, edit: (schedule: StoredSchedule) => StoredSchedule): Promise<StoredSchedule> {
    for (;;) {
      const { version, rank, schedule: old } = await find(id);
      const schedule = edit(old);
      if (schedule !== old && !(await put({ rank, schedule }, version))) continue;
      if (schedule.secret !== old.secret) revokeSecret(old);
      return schedule;
    }
  }

  return {
    secrets: (): string[] => [...secrets],
    wasRevoked: (secret: string): boolean => wasRevoked(dataFolder, hash('sha256', secret)),
    all: async (): Promise<StoredSchedule[]> => (await read()).map(({ schedule }) => schedule),
    get: async (id: string): Promise<StoredSchedule> => (await find(id)).schedule,

    /** One at a time, so that concurrent adds cannot pass the limit. */
    add: (schedule: StoredSchedule): Promise<StoredSchedule> => mutex(() => addIfRoom(schedule)),

    change,

    /** Changes a run if it is still open and `changesOf` its stored form is not false. Resolves with the run as stored. */
    async changeRun(id: string, { id: run }: StoredRun, changesOf: (run: StoredRun) => Partial<StoredRun> | false) {
      const { runs } = await change(id, (schedule) => {
        const open = openRun(schedule);
        const changes = open?.id === run && changesOf(open);
        if (!changes) return schedule;
        return { ...schedule, runs: schedule.runs.map((each) => (each === open ? { ...each, ...changes } : each)) };
      });
      return runs.find((each) => each.id === run);
    },

    async remove(id: string): Promise<void> {
      const { schedule } = await find(id);
      await records.removeRecord(RECORD_KIND, id);
      revokeSecret(schedule);
    },
  };
}
