import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { currentTask, findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { headline } from '../../../shared/util/text.ts';

/**
 * What members were told to do differently, by task. It travels with the task's result, because the assigner wrote that
 * task, and any that come after it, without knowing of the change.
 */
export class Redirects {
  private readonly byTask = new Map<string, Set<string>>();

  /** Notes an answer or a refusal's comment, while `state` still holds what it replies to. */
  apply(state: TeamState, event: TeamEvent): void {
    if (event.type === 'message.queued' && event.from === USER && event.replyTo) {
      const question = state.requests.find(({ message }) => message === event.replyTo);
      const occasion = `, who asked ${JSON.stringify(headline(question?.text ?? '', 200))}`;
      this.addWords(state, findAgent(state, event.to), { ...event, occasion });
    }
    if (event.type === 'approval.decided' && event.by === 'user' && !event.allow && event.comment) {
      const approval = state.approvals.find(({ approval }) => approval === event.approval);
      const words = { from: USER, text: event.comment, occasion: `, refusing ${approval?.tool}` };
      this.addWords(state, findAgent(state, approval?.agent ?? ''), words);
    }
  }

  /** `state` is from before the delivery. */
  onDelivered(state: TeamState, agent: Agent, mail: Mail): void {
    // A chain passes them on, since its last task is as old as its first.
    for (const earlier of mail.after ?? [])
      for (const redirect of this.byTask.get(earlier) ?? []) this.add(mail.task, redirect);
    if (mail.kind === 'user' || (mail.kind === 'note' && isRedirectingNote(state, agent, mail)))
      this.addWords(state, agent, mail);
  }

  guidanceOn(task = ''): string[] | undefined {
    const redirects = this.byTask.get(task);
    if (!redirects) return undefined;
    return ['These words came during the work, and count over any task that was written before them.', ...redirects];
  }

  keepOnly(tasks: ReadonlySet<string>): void {
    for (const task of this.byTask.keys()) if (!tasks.has(task)) this.byTask.delete(task);
  }

  private addWords(
    state: TeamState,
    agent: Agent | undefined,
    { from, text, occasion = '' }: { from: string; text: string; occasion?: string },
  ): void {
    if (!agent) return;
    // The user's message reopens a task that a stop had closed.
    const affected = currentTask(state, agent.name) ?? agent.unfinished[0];
    const speaker = from === USER ? 'The user' : from;
    this.add(affected?.task, `${speaker} to ${agent.name}${occasion}: ${JSON.stringify(text)}`);
  }

  private add(task: string | undefined, redirect: string): void {
    if (task) this.byTask.set(task, (this.byTask.get(task) ?? new Set<string>()).add(redirect));
  }
}

/** An assigner knows its own notes, so a plain one is worth passing on only to a task that already waits. */
function isRedirectingNote(state: TeamState, agent: Agent, { from, urgency }: Mail): boolean {
  const { task = '', from: assigner } = currentTask(state, agent.name) ?? {};
  return urgency === 'now' || (from === assigner && state.requests.some(({ after }) => after?.includes(task)));
}
