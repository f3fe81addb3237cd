import type { TeamEvent } from '../../shared/events.ts';
import { LEADER } from '../../shared/names.ts';
import { findAgent } from '../../shared/team-queries.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { fromSystem } from './envelope.ts';
import { History } from './history.ts';
import { Progress } from './progress.ts';
import { recap } from './recap.ts';

/** The projection from events to what each agent's model sees. */
export class Contexts {
  readonly progress = new Progress();
  private readonly histories = new Map<string, History>();

  of(agent: string): History {
    const history = this.histories.get(agent);
    if (!history) throw new Error(`The journal has no agent named ${agent}.`);
    return history;
  }

  /** `state` is from before the event. */
  apply(state: TeamState, event: TeamEvent): void {
    if (event.type === 'message.queued' && event.urgency !== 'after') this.progress.addMail(event);
    if (event.type === 'agent.spawned') this.histories.set(event.agent, new History(event.setup));
    if (!('agent' in event)) return;
    const agent = findAgent(state, event.agent);
    if (!agent) return; // Just spawned, or dismissed while a tool of its own was ending.
    const history = this.of(agent.name);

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
        history.read(mail, event.call);
        // Until now the user could still edit or withdraw it.
        if (mail.urgency === 'after') this.progress.addMail(mail);
        return;
      }
      case 'round.started':
        if (event.summary) return;
        if (agent.name === LEADER && this.progress.hasNews) history.tell(this.progress.take(), 'first');
        if (event.warning) history.tell(fromSystem('notice', event.warning));
        history.seal(event.news);
        return;
      case 'round.finished':
        if (event.overflow) history.fit = 'overflowed';
        if (event.discarded || agent.round?.summary) return;
        history.addRound(event);
        if (agent.name !== LEADER) this.progress.addRound(event);
        return;
      case 'tool.finished':
        history.addResult(event);
        return;
      case 'context.compacted':
        history.compact(recap(state, agent, history, event), event.kept);
        return;
    }
  }
}
