// Starts runs when they are due, and follows them. Each step is stored before the next, and any step may be repeated.

import { nanoid } from 'nanoid';
import { SCHEDULE_LIMITS } from '../../shared/api-schedules.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Host } from '../feature.ts';
import { log } from '../log.ts';
import { progressOf } from './progress.ts';
import type { Runner } from './runner.ts';
import type { KeptRun, KeptSchedule, ScheduleFile } from './schedule-file.ts';
import { nextTime } from './timing.ts';

/** A timer stands still while the computer sleeps, so the clock is read at least this often. */
const LONGEST_WAIT_MS = 30_000;

const openRun = ({ runs }: KeptSchedule): KeptRun | undefined => runs.find(({ endedAt }) => endedAt === undefined);
const dueTime = (schedule: KeptSchedule): number =>
  schedule.paused || openRun(schedule) ? Infinity : (schedule.nextAt ?? Infinity);

const STILL: Partial<Record<KeptRun['state'], string>> = {
  paused: 'is paused. Resume or delete its conversation first',
  needs_user: 'awaits your approval',
};

export class Scheduler {
  /** Resolves when all that is known to be due has been done. */
  settled: Promise<void> = Promise.resolve();
  private running = false;
  /** The conversations of the open runs. */
  private readonly followed = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly file: ScheduleFile,
    private readonly runner: Runner,
    private readonly store: Host['store'],
  ) {}

  start(): void {
    this.running = true;
    this.wake();
    this.runner.watch(({ conversation }) => {
      if (this.followed.has(conversation)) this.wake((run) => run.conversation === conversation);
    });
  }

  stop(): void {
    this.running = false;
    clearTimeout(this.timer);
  }

  /** Looks at the open runs that `hasNews` picks, starts what is due, and sets the timer. */
  wake(hasNews = (run: KeptRun): boolean => run.state !== 'paused'): void {
    this.settled = this.settled.then(() => this.pass(hasNews)).catch((error) => this.report(error));
  }

  runNow(id: string): void {
    const schedule = this.file.get(id);
    const open = openRun(schedule);
    if (open)
      throw new Refusal('conflict', `Runs do not overlap, and the last one ${STILL[open.state] ?? 'is at work'}.`);
    this.begin(schedule);
    this.wake();
  }

  /** A deleted conversation leaves no trace in a history either. */
  forget(conversation: string): void {
    this.followed.delete(conversation);
    for (const schedule of this.file.all) {
      const runs = schedule.runs.filter((run) => run.conversation !== conversation);
      if (runs.length < schedule.runs.length) this.file.put({ ...schedule, runs });
    }
  }

  private async pass(hasNews: (run: KeptRun) => boolean): Promise<void> {
    const faulty = new Set<string>();
    for (const { id } of this.running ? this.file.all : [])
      await this.advance(id, hasNews).catch((error) => {
        faulty.add(id);
        this.report(error);
      });
    clearTimeout(this.timer);
    if (!this.running || this.file.all.length === 0) return;
    const due = Math.min(...this.file.all.filter(({ id }) => !faulty.has(id)).map(dueTime));
    this.timer = setTimeout(() => this.wake(), Math.min(Math.max(due - Date.now(), 0), LONGEST_WAIT_MS)).unref();
  }

  private async advance(id: string, hasNews: (run: KeptRun) => boolean): Promise<void> {
    const schedule = this.running && this.file.all.find((each) => each.id === id);
    if (!schedule) return;
    const run = openRun(schedule);
    if (run?.state === 'starting') await this.launch(schedule, run);
    else if (run?.conversation && (hasNews(run) || !this.followed.has(run.conversation)))
      await this.follow(run, run.conversation);
    // However many times have passed, they make one run.
    else if (dueTime(schedule) <= Date.now()) this.begin({ ...schedule, nextAt: nextTime(schedule) }, schedule.nextAt);
    if (this.file.all.find((each) => each.id === id) !== schedule) await this.advance(id, hasNews);
  }

  /** One write both records the run and moves the schedule on. */
  private begin(schedule: KeptSchedule, dueAt?: number): void {
    const { task, runs } = schedule;
    const run: KeptRun = { id: nanoid(), dueAt, startedAt: Date.now(), state: 'starting', unread: false, task };
    this.file.put({ ...schedule, runs: [run, ...runs].slice(0, SCHEDULE_LIMITS.history) });
  }

  private async launch(schedule: KeptSchedule, run: KeptRun): Promise<void> {
    try {
      if (!run.conversation) return this.update(run, { conversation: await this.runner.create(schedule) });
      await this.runner.send(run.conversation, { id: run.id, title: schedule.name, text: run.task ?? '' });
      this.update(run, { state: 'working', task: undefined });
    } catch (error) {
      // Anything else, such as a full disk or a shutdown, is tried again.
      if (!(error instanceof Refusal && ['invalid', 'not_found', 'conflict'].includes(error.code))) throw error;
      this.update(run, { state: 'failed', summary: error.message, task: undefined, endedAt: Date.now(), unread: true });
    }
  }

  private async follow(run: KeptRun, conversation: string): Promise<void> {
    this.followed.add(conversation);
    try {
      const { state, summary } = await progressOf(conversation, this.runner, this.store);
      if (state === 'done' || state === 'failed') {
        this.update(run, { state, summary, endedAt: Date.now(), unread: true });
        this.followed.delete(conversation);
      } else if (state !== run.state || summary !== run.summary)
        this.update(run, { state, summary, unread: state === 'paused' });
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
      this.forget(conversation);
    }
  }

  /** The schedule may have been changed or deleted since the run was read. */
  private update({ id }: KeptRun, changes: Partial<KeptRun>): void {
    const schedule = this.file.all.find(({ runs }) => runs[0]?.id === id);
    if (schedule)
      this.file.put({ ...schedule, runs: schedule.runs.map((run) => (run.id === id ? { ...run, ...changes } : run)) });
  }

  private report(error: unknown): void {
    if (!(error instanceof Refusal && error.code === 'disconnected')) log.error(error);
  }
}
