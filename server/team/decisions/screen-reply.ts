import { TEAM_TOOLS } from '../../../shared/protocol/names.ts';
import { argumentsOf } from '../../../shared/state/call-subject.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import type { Equipment, ModelCall } from '../ports.ts';
import type { Team } from '../team.ts';
import { gatesOn, runGates } from './gates.ts';

/** The arguments that are names or commands. Any other may be read by someone, even one that the tool does not take. */
const NOT_WORDS = ['to', 'id', 'member', 'name', 'model', 'thinking_mode', 'after', 'skills', 'check', 'status'];

/** A reply's text and the mail in its calls as they leave the output gates, or why they may not. */
export async function screenReply(
  team: Team,
  agent: Agent,
  equipment: Equipment,
  reply: { text: string; calls: ModelCall[] },
  signal: AbortSignal,
): Promise<{ text: string; calls: ModelCall[] } | { blocked: string }> {
  const gates = gatesOn(equipment, 'output');
  const carriesWords = ({ tool }: ModelCall): boolean =>
    TEAM_TOOLS.includes(tool) || equipment.tools.some(({ name, carriesWords }) => name === tool && carriesWords);
  let blocked: string | undefined;
  async function screen(text: string): Promise<string> {
    if (blocked !== undefined || !text.trim()) return text;
    const checked = await runGates(team, agent, gates, text, signal);
    if (!checked.pass) blocked = checked.reason;
    return checked.pass ? checked.text : '';
  }

  const text = await screen(reply.text);
  const calls: ModelCall[] = [];
  for (const call of reply.calls) {
    // Arguments that cannot be read cannot be screened either, so they are dropped, and the call fails for lack of them.
    const args = carriesWords(call) ? (argumentsOf(call) ?? {}) : undefined;
    for (const [field, value] of Object.entries(args ?? {})) {
      if (!args || NOT_WORDS.includes(field)) continue;
      if (typeof value === 'string') args[field] = await screen(value);
      else if (field === 'files' && Array.isArray(value))
        for (const [index, file] of value.entries()) value[index] = await screen(String(file));
      else if (typeof value === 'object') delete args[field];
    }
    calls.push(args ? { ...call, arguments: JSON.stringify(args) } : call);
  }
  return blocked === undefined ? { text, calls } : { blocked };
}
