import { SCHEDULE_LIMITS } from '../../../shared/api/schedules.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Records } from '../../team/ports.ts';
import { inBatches } from './in-batches.ts';
import { type KeptRun, type KeptSchedule, KIND, openRun, type ScheduleRecord } from './kept.ts';
import { importScheduleFile } from './schedule-file.ts';

export type Book = ReturnType<typeof createBook>;

const noSuchSchedule = (id: string): Refusal => new Refusal('not_found', `There is no schedule "${clip(id, 100)}".`);

/** Every schedule with its history. Any server may change one at any time, so nothing is cached. */
export function createBook(records: Records, signals: Signals, dataFolder: string) {
  let imported = false;
  const inTurn = keyedMutex();

  const read = inBatches(async () => {
    if (!imported) await importScheduleFile(dataFolder, records);
    imported = true;
    return (await records.records(KIND))
      .map(({ version, json }) => ({ version, ...(JSON.parse(json) as ScheduleRecord) }))
      .sort((a, b) => a.rank - b.rank);
  });

  async function find(id: string) {
    const found = (await read()).find(({ schedule }) => schedule.id === id);
    if (!found) throw noSuchSchedule(id);
    return found;
  }

  async function put(record: ScheduleRecord, version: number): Promise<boolean> {
    const stored = await records.putRecord(KIND, record.schedule.id, JSON.stringify(record), version);
    if (stored) signals.emit('records', { kind: KIND });
    return stored;
  }

  async function addNow(schedule: KeptSchedule): Promise<KeptSchedule> {
    const others = await read();
    if (others.length >= SCHEDULE_LIMITS.schedules)
      throw new Refusal('too_large', `The limit is ${SCHEDULE_LIMITS.schedules} schedules. Delete one first.`);
    await put({ rank: (others.at(-1)?.rank ?? 0) + 1, schedule }, 0);
    return schedule;
  }

  /** `edit` is called again if someone else wrote meanwhile. It changes nothing by returning what it was given. */
  async function change(id: string, edit: (schedule: KeptSchedule) => KeptSchedule): Promise<KeptSchedule> {
    for (;;) {
      const { version, rank, schedule: old } = await find(id);
      const schedule = edit(old);
      if (schedule === old || (await put({ rank, schedule }, version))) return schedule;
    }
  }

  return {
    all: async (): Promise<KeptSchedule[]> => (await read()).map(({ schedule }) => schedule),
    get: async (id: string): Promise<KeptSchedule> => (await find(id)).schedule,

    /** One at a time, so that each counts those before it. */
    add: (schedule: KeptSchedule): Promise<KeptSchedule> => inTurn(() => addNow(schedule)),

    change,

    /** Changes a run that is still open, as it is now. Gives it as it then is. */
    async changeRun(id: string, { id: run }: KeptRun, changesOf: (run: KeptRun) => Partial<KeptRun> | false) {
      const { runs } = await change(id, (schedule) => {
        const open = openRun(schedule);
        const changes = open?.id === run && changesOf(open);
        if (!changes) return schedule;
        return { ...schedule, runs: schedule.runs.map((each) => (each === open ? { ...each, ...changes } : each)) };
      });
      return runs.find((each) => each.id === run);
    },

    async remove(id: string): Promise<void> {
      await find(id);
      await records.removeRecord(KIND, id);
    },
  };
}
