import { hash } from 'node:crypto';
import type { EventOf, TeamEvent } from '../../../shared/protocol/events.ts';
import { isAgentName, LEADER, TEAM_TOOLS, USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { findCall } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';

const RESULTS_REMEMBERED = 2000;

/** The projection that notices an agent repeating itself, and a team that talks without getting anywhere. */
export class LoopGuards {
  messagesWithoutProgress = 0;
  /** Restarts with work in flight since a round last completed. The conversation itself may be what stops the server. */
  fruitlessRecoveries = 0;
  private readonly streaks = new Map<string, { call: string; result: string; length: number }>();
  private readonly seenResults = new Set<string>();
  /** Members that have not yet finished their first task. */
  private readonly newcomers = new Set<string>();

  /** How many times in a row the agent has made the same call with the same result. */
  repeats(agent: string): number {
    return this.streaks.get(agent)?.length ?? 0;
  }

  /** `state` is from before the event. */
  apply(state: TeamState, event: TeamEvent): void {
    if (event.type === 'message.queued') this.countMail(state, event);
    else if (event.type === 'tool.finished') this.countCall(state, event);
    else if (event.type === 'agent.spawned' && event.parent) this.newcomers.add(event.agent);
    // A goal that is reviewed again and again with nothing new done is a loop too.
    else if (event.type === 'review.started' && event.purpose === 'goal') this.messagesWithoutProgress += 3;
    else if (event.type === 'agent.stopped') this.streaks.delete(event.agent);
    else if (event.type === 'workflow.state') this.streaks.delete(LEADER);
    else if (event.type === 'conversation.recovered' && state.state === 'working' && !event.handedOver)
      this.fruitlessRecoveries++;
    else if (event.type === 'round.finished' && !event.discarded) this.fruitlessRecoveries = 0;
    else if (event.type === 'conversation.resumed') {
      this.messagesWithoutProgress = this.fruitlessRecoveries = 0;
      this.streaks.clear();
    }
  }

  private countMail(state: TeamState, { from, to, kind, urgency, after, replyTo }: Mail): void {
    if (from === USER) this.messagesWithoutProgress = 0;
    if (from === USER || kind === 'task') this.streaks.delete(to);
    // The same words in reply to another question are no repeat.
    if (replyTo) this.streaks.delete(from);
    // A task that comes after another wakes nobody yet.
    if (urgency === 'quiet' || after || !isAgentName(from) || !isAgentName(to)) return;
    const firstTask = kind === 'task' && this.newcomers.has(to) && !state.requests.some((open) => open.to === to);
    const firstResult = (kind === 'result' || kind === 'failure') && this.newcomers.delete(from);
    if (!firstTask && !firstResult) this.messagesWithoutProgress++;
  }

  private countCall(state: TeamState, event: EventOf<'tool.finished'>): void {
    const { agent: name, tool, outcome, output } = event;
    const open = findCall(state, event);
    // A wait's result is mail, which differs each time, and a call that did not run repeats nothing.
    if (!open || open.waitsFor || outcome === 'skipped' || outcome === 'interrupted') {
      this.streaks.delete(name);
      return;
    }
    const call = `${tool} ${open.arguments}`;
    const result = hash('sha1', output, 'base64');
    const last = this.streaks.get(name);
    const pollsLiveCommand =
      outcome === 'ok' && open.traits?.includes('polls') && state.agents.some(({ jobs }) => jobs.length > 0);
    const repeated = last?.call === call && last.result === result && !pollsLiveCommand;
    this.streaks.set(name, { call, result, length: repeated ? last.length + 1 : 1 });

    const wrote = open.traits?.includes('writes') && outcome === 'ok';
    if (wrote || (!TEAM_TOOLS.includes(tool) && !this.seenResults.has(result))) this.messagesWithoutProgress = 0;
    this.seenResults.add(result);
    if (this.seenResults.size > RESULTS_REMEMBERED) this.seenResults.clear();
  }
}
