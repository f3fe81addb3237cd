// When runs start, and when they are looked at. Every server does all of this, and an alarm rings on one of them.
import type { ListFrame } from '../../../shared/protocol/frames.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { log } from '../../platform/log.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Alarms } from './alarms.ts';
import type { Book } from './book.ts';
import { inBatches } from './in-batches.ts';
import { activeRun, type KeptRun, type KeptSchedule, KIND, openRun } from './kept.ts';
import { type Runner, withNewRun } from './runner.ts';
import { nextTime } from './timing.ts';

/** Everything is looked at this often, whatever was missed or has failed. */
const ROUND_MS = 30_000;
/** A run that is still starting after this long is launched again. */
const LAUNCH_MS = 5000;
/** Timers and the clocks of servers differ by less than this. */
const EARLY_MS = 1000;

const dueTime = (schedule: KeptSchedule): number =>
  schedule.paused || activeRun(schedule) ? Infinity : (schedule.nextAt ?? Infinity);

/** One write both records the run and moves the schedule on. However many times have passed, they make one run. */
function withDueRun(schedule: KeptSchedule): KeptSchedule {
  const due = dueTime(schedule);
  if (due > Date.now() + EARLY_MS) return schedule;
  return withNewRun({ ...schedule, nextAt: nextTime(schedule, Math.max(due, Date.now())) }, due);
}

/** A schedule may be deleted, and Muster may end, at any step. */
function report(error: unknown): void {
  if (!(error instanceof Refusal && ['disconnected', 'not_found'].includes(error.code))) log.error(error);
}

export type Scheduler = ReturnType<typeof createScheduler>;

export function createScheduler(book: Book, runner: Runner, alarms: Alarms, signals: Signals) {
  /** The conversations of the open runs, and whether each has changed since it was last looked at. */
  const followed = new Map<string, 'changed' | 'seen' | 'paused'>();
  let rounds: NodeJS.Timeout | undefined;
  let settled: Promise<unknown> = Promise.resolve();

  async function follow(id: string, run: KeptRun, conversation: string): Promise<void> {
    const hasNews = (followed.get(conversation) ?? 'changed') === 'changed';
    followed.set(conversation, run.state === 'paused' ? 'paused' : 'seen');
    if (!hasNews) return;
    await runner.follow(id, run, conversation).catch((error: unknown) => {
      followed.set(conversation, 'changed');
      report(error);
    });
  }

  async function attend(schedule: KeptSchedule): Promise<void> {
    const run = openRun(schedule);
    if (run?.conversation && run.state !== 'starting') await follow(schedule.id, run, run.conversation);
    const at = run?.state === 'starting' ? run.startedAt + LAUNCH_MS : dueTime(schedule);
    if (at < Date.now() + 2 * ROUND_MS) await alarms.set(schedule.id, at);
  }

  const sweep = inBatches(async () => {
    if (!rounds) return;
    const schedules = await book.all();
    const open = new Set(schedules.map((schedule) => openRun(schedule)?.conversation));
    for (const conversation of followed.keys()) if (!open.has(conversation)) followed.delete(conversation);
    await Promise.all(schedules.map((schedule) => attend(schedule).catch(report)));
  });

  function wake(): void {
    settled = sweep().catch(report);
  }

  function doRound(): void {
    // Looking would load a paused conversation, which says so itself when it goes on.
    for (const [conversation, state] of followed) if (state === 'seen') followed.set(conversation, 'changed');
    wake();
  }

  function onListed({ conversation }: ListFrame): void {
    if (!followed.has(conversation)) return;
    followed.set(conversation, 'changed');
    wake();
  }

  function onRecords({ kind }: { kind?: string }): void {
    if (kind === undefined) followed.clear();
    if (kind === undefined || kind === KIND) wake();
  }

  return {
    /** Resolves when all that this server has heard of is stored. */
    settled: () => settled,

    start(): void {
      rounds = setInterval(doRound, ROUND_MS).unref();
      signals.on('list', onListed);
      signals.on('records', onRecords);
      alarms.listen(async (id) => (rounds ? book.change(id, withDueRun).then(runner.launch).catch(report) : undefined));
      wake();
    },

    stop(): void {
      clearInterval(rounds);
      rounds = undefined;
    },

    async runNow(id: string): Promise<void> {
      const begun = await book.change(id, (schedule) => {
        const active = activeRun(schedule);
        if (!active) return withNewRun(schedule);
        const still = active.state === 'needs_user' ? 'awaits your approval' : 'is at work';
        throw new Refusal(
          'conflict',
          `Runs do not overlap, and the last one ${still}. Stop it in its conversation to get past it.`,
        );
      });
      if (rounds) await runner.launch(begun).catch(report);
    },
  };
}
