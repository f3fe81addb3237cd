import type { Agent } from '../../shared/team-state.ts';
import { runErrand } from './equipment.ts';
import { notify } from './mail.ts';
import type { Gate, Verdict } from './ports.ts';
import { fail } from './stop.ts';
import type { Team } from './team.ts';
import { giveResult } from './turn.ts';

const MAX_RETURNS = 3;

/** Takes a member's final reply through its gates in order. It becomes a result only if all pass; no verdict is a failure. */
export function checkOffer(
  team: Team,
  agent: Agent,
  { text, round }: NonNullable<Agent['offer']>,
  gates: readonly Gate[],
): void {
  const { epoch } = team.state;
  async function check(signal: AbortSignal): Promise<Verdict> {
    await team.journal.committed();
    const notes = [];
    for (const gate of gates) {
      signal.throwIfAborted();
      const verdict = await gate(text, { epoch, signal });
      if (!verdict.pass) return verdict;
      if (verdict.note) notes.push(verdict.note);
    }
    return { pass: true, note: notes.join('\n') };
  }

  runErrand(team, agent, check, (verdict) => {
    team.equipment.delete(agent.name);
    if (verdict.pass)
      giveResult(team, agent, verdict.note ? `${text}\n\n${verdict.note}` : text, verdict.note ? undefined : round);
    else if (agent.returns >= MAX_RETURNS)
      fail(team, agent, `Its result was sent back ${MAX_RETURNS} times, and still does not pass: ${verdict.reason}`);
    else {
      team.record({ type: 'result.returned', agent: agent.name, reason: verdict.reason });
      notify(
        team,
        agent.name,
        `Your result was not accepted yet. ${verdict.reason}\nThen give your full result again.`,
      );
    }
  });
}
