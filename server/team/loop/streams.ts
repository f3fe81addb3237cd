import type { EventOf } from '../../../shared/protocol/events.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { estimateTokens } from '../context/history.ts';
import type { Model } from '../ports.ts';
import type { Team } from '../team.ts';

export type FinishedRound = EventOf<'round.finished'>;

/** Turns the agent's draft into history. Usage that the provider did not report is estimated. */
export function finishRound(team: Team, agent: Agent, ending: Partial<FinishedRound>): FinishedRound {
  // After a crash there is no stream, and the request may well have been sent and billed.
  const lost = {
    draft: { text: '', reasoning: '', tool: '' },
    model: team.modelOf(agent),
    launched: true,
    withheld: false,
  };
  const { draft, model, launched, withheld } = team.streams.get(agent.name) ?? lost;
  team.streams.delete(agent.name);
  const shown = withheld ? undefined : draft;
  const usage = ending.usage ?? {
    input: launched ? team.historyOf(agent).tokens : 0,
    cached: 0,
    output: estimateTokens(draft.text + draft.reasoning + draft.tool),
    estimated: true,
  };
  const event: FinishedRound = {
    type: 'round.finished',
    agent: agent.name,
    round: agent.round?.number ?? 0,
    text: shown?.text ?? '',
    reasoning: shown?.reasoning || undefined,
    calls: [],
    interrupted: false,
    ...ending,
    usage: priced(usage, model),
  };
  team.record(event);
  return event;
}

export function priced(usage: Usage, model: Model): Usage {
  const usd = usage.usd ?? model.price(usage);
  return usd === undefined ? { ...usage, unpriced: usage.input + usage.output > 0 } : { ...usage, usd };
}

/** Keeps the text so far, and drops half-written calls. */
export function interruptStream(team: Team, agent: Agent): void {
  const stream = team.streams.get(agent.name);
  if (!stream) return;
  stream.abort.abort();
  finishRound(team, agent, { interrupted: true });
}
