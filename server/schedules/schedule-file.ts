import { z } from 'zod';
import { Run, Schedule } from '../../shared/api-schedules.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { clip, messageOf } from '../../shared/text.ts';
import { DataFolder } from '../data/data-folder.ts';

const NAME = 'schedules.json';
const FORMAT = 1;

/** A run keeps its `task` until that is sent, so that a repeat after a crash is the same message even after an edit. */
const KeptRun = Run.extend({ task: z.string().optional() });
export type KeptRun = z.infer<typeof KeptRun>;
const KeptSchedule = Schedule.extend({ runs: z.array(KeptRun) });
export type KeptSchedule = z.infer<typeof KeptSchedule>;

const Contents = z.object({
  format: z.literal(FORMAT, `is not ${FORMAT}, so another version of Muster wrote this`),
  schedules: z.array(KeptSchedule),
});

/** Every schedule with its history. What is in memory is always what is on disk. */
export class ScheduleFile {
  private kept?: readonly KeptSchedule[];

  constructor(private readonly dataFolder: string) {}

  /** Refuses a file that it cannot read, which is therefore never written over. */
  get all(): readonly KeptSchedule[] {
    if (this.kept) return this.kept;
    const folder = new DataFolder(this.dataFolder);
    try {
      const text = folder.read(NAME);
      this.kept = text === undefined ? [] : parseOrRefuse(Contents, parseJson(text)).schedules;
      return this.kept;
    } catch (error) {
      throw new Refusal('storage', `No schedule runs, because ${folder.file(NAME)} is unreadable. ${messageOf(error)}`);
    }
  }

  get(id: string): KeptSchedule {
    const schedule = this.all.find((each) => each.id === id);
    if (!schedule) throw new Refusal('not_found', `There is no schedule "${clip(id, 100)}".`);
    return schedule;
  }

  /** Adds a schedule, or replaces the one with its id. */
  put(schedule: KeptSchedule): KeptSchedule {
    const index = this.all.findIndex(({ id }) => id === schedule.id);
    this.save(index < 0 ? [...this.all, schedule] : this.all.map((each, at) => (at === index ? schedule : each)));
    return schedule;
  }

  remove(id: string): void {
    const removed = this.get(id);
    this.save(this.all.filter((schedule) => schedule !== removed));
  }

  private save(schedules: readonly KeptSchedule[]): void {
    try {
      new DataFolder(this.dataFolder).write(NAME, JSON.stringify({ format: FORMAT, schedules }));
    } catch (error) {
      throw new Refusal('storage', `Muster could not store the schedules: ${messageOf(error)}`);
    }
    this.kept = schedules;
  }
}
