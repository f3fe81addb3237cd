// Starts runs when they are due, and tracks the open ones. Every server does this, but each alarm rings on only one.
import type { ListFrame } from '../../../shared/protocol/frames.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import { coalesce } from './coalesce.ts';
import type { Repository } from './repository.ts';
import { activeRun, openRun, RECORD_KIND, type StoredRun, type StoredSchedule } from './repository.ts';
import { type Runner, withNewRun } from './runner.ts';
import { nextTime } from './timing.ts';

/** All schedules are checked this often, which makes up for lost signals and failed steps. */
const POLL_MS = 30_000;
/** A run that is still starting after this long is launched again. */
const RELAUNCH_AFTER_MS = 5000;
/** Timers and the clocks of servers differ by less than this. */
const CLOCK_SKEW_MS = 1000;

function dueTime(schedule: StoredSchedule): number {
  if (schedule.paused || activeRun(schedule)) return Infinity;
  return Math.min(schedule.nextAt ?? Infinity, schedule.waiting?.[0]?.at ?? Infinity);
}

/**
 * One write both records the run and moves the schedule on. However many times have passed, they make one run,
 * while each delivery has its own.
 */
function withDueRun(schedule: StoredSchedule): StoredSchedule {
  const due = dueTime(schedule);
  if (due > Date.now() + CLOCK_SKEW_MS) return schedule;
  const [delivery, ...waiting] = schedule.waiting ?? [];
  if (delivery?.at === due) return withNewRun({ ...schedule, waiting }, due, delivery.data);
  return withNewRun({ ...schedule, nextAt: nextTime(schedule, Math.max(due, Date.now())) }, due);
}

/** Logs an error, unless it only means that the schedule was deleted or the server is stopping. */
function report(error: unknown): void {
  if (!(error instanceof Refusal && ['disconnected', 'not_found'].includes(error.code))) log.error(error);
}

export type Scheduler = ReturnType<typeof createScheduler>;

export function createScheduler({ alarms, signals }: Host, repository: Repository, runner: Runner) {
  /** The conversations of the open runs, and whether each has changed since it was last checked. */
  const followed = new Map<string, 'changed' | 'seen' | 'paused'>();
  let pollTimer: NodeJS.Timeout | undefined;
  let settled: Promise<unknown> = Promise.resolve();

  async function follow(id: string, run: StoredRun, conversation: string): Promise<void> {
    const hasNews = (followed.get(conversation) ?? 'changed') === 'changed';
    followed.set(conversation, run.state === 'paused' ? 'paused' : 'seen');
    if (!hasNews) return;
    await runner.follow(id, run, conversation).catch((error: unknown) => {
      followed.set(conversation, 'changed');
      report(error);
    });
  }

  async function checkSchedule(schedule: StoredSchedule): Promise<void> {
    const run = openRun(schedule);
    if (run?.conversation && run.state !== 'starting') await follow(schedule.id, run, run.conversation);
    const at = run?.state === 'starting' ? run.startedAt + RELAUNCH_AFTER_MS : dueTime(schedule);
    if (at < Date.now() + 2 * POLL_MS) await alarms.set(schedule.id, at);
  }

  const sweep = coalesce(async () => {
    if (!pollTimer) return;
    const schedules = await repository.all();
    const open = new Set(schedules.map((schedule) => openRun(schedule)?.conversation));
    for (const conversation of followed.keys()) if (!open.has(conversation)) followed.delete(conversation);
    await Promise.all(schedules.map((schedule) => checkSchedule(schedule).catch(report)));
  });

  function wake(): void {
    settled = sweep().catch(report);
  }

  function poll(): void {
    // Checking a paused conversation would load it. It sends a signal when it resumes.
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
    if (kind === undefined || kind === RECORD_KIND) wake();
  }

  return {
    /** Resolves when every change that was signalled to this server is stored in its run. */
    settled: () => settled,

    start(): void {
      pollTimer = setInterval(poll, POLL_MS).unref();
      signals.on('list', onListed);
      signals.on('records', onRecords);
      alarms.listen(async (id) =>
        pollTimer ? repository.change(id, withDueRun).then(runner.launch).catch(report) : undefined,
      );
      wake();
    },

    stop(): void {
      clearInterval(pollTimer);
      pollTimer = undefined;
    },

    async runNow(id: string): Promise<void> {
      const begun = await repository.change(id, (schedule) => {
        const active = activeRun(schedule);
        if (!active) return withNewRun(schedule);
        const still = active.state === 'needs_user' ? 'awaits your approval' : 'is at work';
        throw new Refusal(
          'conflict',
          `Runs do not overlap, and the last one ${still}. Stop it in its conversation to get past it.`,
        );
      });
      if (pollTimer) await runner.launch(begun).catch(report);
    },
  };
}
