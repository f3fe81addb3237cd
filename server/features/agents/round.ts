// Takes one round from a prompt: the agent's words up to its next calls, or up to the prompt's end.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../../../shared/protocol/frames.ts';
import { StreamRedactor } from '../../models/reply/redactor.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { ModelCall } from '../../team/ports.ts';
import { describe } from './own-call.ts';
import type { Call, Prompt } from './prompt.ts';

/** Calls that an agent makes side by side arrive one by one. In one round, their waits overlap. */
const GATHER_MS = 10;

interface Audience {
  onDelta(channel: Channel, text: string): void;
  signal: AbortSignal;
  secrets: readonly string[];
  workspace: string;
}

function recordOf(call: Call, { secrets, workspace }: Audience): ModelCall {
  if (call.type === 'team')
    return { providerId: call.id, tool: redact(call.tool, secrets), arguments: redact(call.arguments, secrets) };
  const { tool, args } = describe(call.known, workspace);
  call.shownChanges = 'new_text' in args || 'content' in args ? 1 : 0;
  return { providerId: call.id, tool, arguments: redact(JSON.stringify(args), secrets) };
}

/** With no `calls`, the prompt has ended. */
export async function takeRound(prompt: Prompt, audience: Audience): Promise<{ calls: ModelCall[]; hasText: boolean }> {
  const { onDelta, signal, secrets } = audience;
  const { steps } = prompt;
  const redactors = { text: new StreamRedactor(secrets), reasoning: new StreamRedactor(secrets) };
  let hasText = false;
  function write(channel: 'text' | 'reasoning', piece: string, isLast = false): void {
    const text = redactors[channel].next(piece, isLast);
    if (text) onDelta(channel, text);
    hasText ||= channel === 'text' && text !== '';
  }

  prompt.taken = [];
  prompt.onWords = ({ type, text }) => write(type, text);
  try {
    for (let [step] = steps; step?.type !== 'own' && step?.type !== 'team'; [step] = steps) {
      if (step) {
        steps.shift();
        write(step.type, step.text);
      } else if (prompt.ending) break;
      else await prompt.changed(signal);
    }
  } finally {
    prompt.onWords = undefined;
  }
  write('reasoning', '', true);
  write('text', '', true);
  if (steps[0]?.type === 'team') await sleep(GATHER_MS, undefined, { signal });
  // An own call has a round to itself, so that it can give way to the calls behind it.
  const count = steps[0]?.type === 'own' ? 1 : steps.findIndex(({ type }) => type !== 'team');
  prompt.taken = steps.splice(0, count < 0 ? steps.length : count) as Call[];
  return { calls: prompt.taken.map((call) => recordOf(call, audience)), hasText };
}
