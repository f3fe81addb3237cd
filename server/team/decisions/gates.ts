import type { Agent } from '../../../shared/state/team-state.ts';
import { momentOf } from '../calls/moment.ts';
import type { Equipment, Gate, GateContext } from '../ports.ts';
import type { Team } from '../team.ts';
import { askUser, awaitApproval } from './approvals.ts';
import { judgeText } from './judge.ts';

const SUBJECTS = { input: 'A message to', output: 'A reply of', result: 'The result of' };

export type GateResult = { pass: true; text: string } | { pass: false; reason: string; maxReturns?: number };

export const gatesOn = ({ gates }: Pick<Equipment, 'gates'>, on: Gate['on']): Gate[] =>
  gates.filter((gate) => gate.on === on);

/** Takes `text` through gates in order. It passes only if all pass it, or the user overrules those in doubt. */
export async function runGates(
  team: Team,
  agent: Agent,
  gates: readonly Gate[],
  text: string,
  signal: AbortSignal,
  isFromUser = false,
): Promise<GateResult> {
  const context = { ...momentOf(team, agent, signal), isFromUser, returns: agent.returns };
  await team.journal.committed();
  for (const gate of gates) {
    signal.throwIfAborted();
    const review: GateContext['review'] = (role, question) =>
      judgeText(team, agent, { role, question, confidential: gate.on === 'output' }, signal);
    const outcome = await gate.check(text, { ...context, review });
    if (outcome.pass) {
      text = outcome.text ?? text;
      continue;
    }
    if (outcome.pass === false) return { pass: false, reason: outcome.reason, maxReturns: gate.maxReturns };
    const reason = `${SUBJECTS[gate.on]} ${agent.name} needs your decision. ${outcome.reason}`;
    const refusal = await awaitApproval(team, () => askUser(team, { agent: agent.name, text, reason }), signal);
    if (refusal !== undefined) return { pass: false, reason: refusal };
  }
  return { pass: true, text };
}
