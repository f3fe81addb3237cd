// One run, from its start to its end. Each step is stored before the next, and any server may repeat any step.
import { nanoid } from 'nanoid';
import { SCHEDULE_LIMITS } from '../../../shared/api/schedules.ts';
import type { ReplyTo } from '../../../shared/protocol/commands.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import { createFollower } from './follower.ts';
import type { Repository } from './repository.ts';
import { openRun, type StoredRun, type StoredSchedule } from './repository.ts';

export type Runner = ReturnType<typeof createRunner>;

/** Adds a run. A paused run becomes `stopped`, and its conversation stays as it is. */
export function withNewRun(schedule: StoredSchedule, dueAt?: number, data?: string): StoredSchedule {
  const { task } = schedule;
  const paused = openRun(schedule);
  const runs = schedule.runs.map(
    (run): StoredRun => (run === paused ? { ...run, state: 'stopped', endedAt: Date.now() } : run),
  );
  const run: StoredRun = { id: nanoid(), dueAt, startedAt: Date.now(), state: 'starting', unread: false, task, data };
  return { ...schedule, runs: [run, ...runs].slice(0, SCHEDULE_LIMITS.history) };
}

/** A delivery whose run could not start may be sent again. It still counts towards the hour's limit. */
const withoutDigest = (schedule: StoredSchedule, at?: number): StoredSchedule => ({
  ...schedule,
  received: schedule.received?.map((delivery) => (delivery.at === at ? { at } : delivery)),
});

export function createRunner(host: Host, repository: Repository) {
  async function conversationFor(schedule: StoredSchedule, run: StoredRun): Promise<string | undefined> {
    const { role, workflow, model, workspace, permissions, branch, budget } = schedule;
    const terms = { role, workflow, model, workspace, permissions, branch, budget };
    const { conversation } = (await host.perform({ type: 'create', id: run.id, ...terms }, OWNER)) as ReplyTo<'create'>;
    const stored = await repository.changeRun(schedule.id, run, (now) => !now.conversation && { conversation });
    if (stored?.conversation === conversation) return conversation;
    // Another server stored its conversation first, so this one is not needed.
    await host.perform({ type: 'delete', id: run.id, conversation }, OWNER);
    return undefined;
  }

  /** Removes the runs of a deleted conversation. */
  async function forget(conversation: string): Promise<void> {
    const isOther = (run: StoredRun): boolean => run.conversation !== conversation;
    for (const { id, runs } of await repository.all())
      if (!runs.every(isOther))
        await repository.change(id, (schedule) => ({ ...schedule, runs: schedule.runs.filter(isOther) }));
  }

  return {
    forget,

    /** Sends the task of the schedule's open run, unless that is known to be done. */
    async launch(schedule: StoredSchedule): Promise<void> {
      const run = openRun(schedule);
      if (run?.state !== 'starting') return;
      const { id, task: text = '', data } = run;
      let outcome: Partial<StoredRun> = { state: 'working' };
      try {
        const conversation = run.conversation ?? (await conversationFor(schedule, run));
        if (!conversation) return;
        await host.perform({ type: 'rename', id, conversation, title: schedule.name }, OWNER);
        // The run's id makes a repeat the same message.
        await host.perform({ type: 'send', id, conversation, text, data }, OWNER);
      } catch (error) {
        // Anything else, such as a full disk or a shutdown, is tried again.
        if (!(error instanceof Refusal && ['invalid', 'not_found', 'conflict'].includes(error.code))) throw error;
        outcome = { state: 'failed', summary: error.message, endedAt: Date.now(), unread: true };
      }
      const stored = await repository.changeRun(
        schedule.id,
        run,
        (now) => now.state === 'starting' && { ...outcome, task: undefined, data: undefined },
      );
      if (outcome.state !== 'failed' || stored?.state !== 'failed') return;
      log.warn(`The schedule ${JSON.stringify(schedule.name)} could not start a run. ${outcome.summary}`);
      if (data) await repository.change(schedule.id, (now) => withoutDigest(now, run.dueAt));
    },

    follow: createFollower(host, repository, forget),
  };
}
