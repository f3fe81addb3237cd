import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { envelope, fromSystem } from '../mail/envelope.ts';
import { Progress } from '../mail/progress.ts';
import { Redirects } from '../mail/redirects.ts';
import { History } from './history.ts';
import { recap } from './recap.ts';

/** The projection from events to what each agent's model sees. */
export class Contexts {
  readonly progress = new Progress();
  readonly redirects = new Redirects();
  readonly histories = new Map<string, History>();
  /** The ids of the calls and checks that have run. */
  readonly calls = new Set<string>();

  /** The whole results of the tasks on the board, for those that come after them. */
  readonly results = new Map<
    string,
    Pick<Mail, 'from' | 'kind' | 'task' | 'text' | 'check' | 'remarks' | 'guidance'>
  >();

  of(agent: string): History {
    const history = this.histories.get(agent);
    if (!history) throw new Error(`The journal has no agent named ${agent}.`);
    return history;
  }

  /** `state` is from before the event. */
  apply(state: TeamState, event: TeamEvent): void {
    this.redirects.apply(state, event);
    if (event.type === 'message.queued') this.progress.onQueued(event);
    if (event.type === 'agent.stopped' && event.agent === LEADER) this.progress.mute();
    if (event.type === 'message.queued' && event.kind === 'result' && event.task)
      this.keepResult(state, event, event.task);
    if (event.type === 'agent.spawned') this.histories.set(event.agent, new History(event.setup, event.variables));
    if (event.type === 'tool.started') this.calls.add(event.call);
    if (event.type === 'message.filled') for (const call of event.calls ?? []) this.calls.add(call);
    // Version 0.1.0 gave a check's id only in the note that says where the rest of its output is.
    if (event.type === 'check.finished')
      this.calls.add(event.call ?? /output:(check-\d+)/.exec(event.output)?.[1] ?? '');
    if (!('agent' in event)) return;
    const agent = findAgent(state, event.agent);
    const history = this.histories.get(event.agent);
    // It was just spawned, or dismissed while a tool of its own was ending, or a rewind has brought it back.
    if (!agent || !history) return;

    switch (event.type) {
      case 'agent.configured':
        history.setup = event.setup;
        return;
      case 'agent.state':
        if (event.state === 'dismissed') this.histories.delete(agent.name);
        return;
      case 'message.delivered': {
        const mail = agent.inbox.find((pending) => pending.message === event.message);
        if (!mail) return;
        for (const earlier of mail.after ?? []) {
          const result = this.results.get(earlier);
          if (result) history.tell(envelope(result));
        }
        history.read(mail, event.call);
        this.progress.onDelivered(mail);
        this.redirects.onDelivered(state, agent, mail);
        return;
      }
      case 'round.started':
        history.tools = event.tools ?? history.tools;
        if (event.summary) return;
        if (agent.name === LEADER && this.progress.hasNews) history.tell(this.progress.take(), 'first');
        if (event.warning) history.tell(fromSystem('notice', event.warning));
        history.followSharing(state.shared);
        if (event.clears) history.clearStaleOutput();
        history.seal(event.news);
        return;
      case 'round.finished':
        if (event.overflow) history.fit = 'overflowed';
        if (event.discarded || agent.round?.summary) return;
        history.addRound(event);
        if (agent.name !== LEADER && !agent.reviews) this.progress.addRound(event);
        return;
      case 'tool.finished':
        history.addResult(event);
        return;
      case 'hook.acted':
        if (event.effect === 'informed') history.tell(fromSystem('hook', event.text));
        return;
      case 'context.summarised':
        history.partSummary = { summary: event.summary, through: event.through };
        return;
      case 'context.compacted':
        history.compact(recap(state, agent, history, event), event.kept);
        return;
    }
  }

  private keepResult({ tasks }: TeamState, { from, kind, text, check, remarks, guidance }: Mail, task: string): void {
    this.results.set(task, { from, kind, task, text, check, remarks, guidance });
    if (this.results.size <= tasks.length) return;
    const onBoard = new Set(tasks.map((listed) => listed.task));
    for (const id of this.results.keys()) if (!onBoard.has(id)) this.results.delete(id);
    this.redirects.keepOnly(onBoard);
  }
}
