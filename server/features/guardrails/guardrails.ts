// The gates that a role asks for in its file, and what its agent is told of its limits.

import { LEADER } from '../../../shared/protocol/names.ts';
import type { Guardrail } from '../../../shared/protocol/records.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature } from '../../app/feature.ts';
import { REDACTED, withoutMatches } from '../../library/roles/pattern.ts';
import type { Gate, GateOutcome } from '../../team/ports.ts';

const guardrailGate = ({ on, pattern, role, rule, action }: Guardrail): Gate => ({
  on,
  async check(text, { review }) {
    const refuse = (reason: string): GateOutcome => (action === 'ask' ? { reason } : { pass: false, reason });
    if (role) {
      const verdict = await review(role, `${rule ? `The rule: ${rule}\n\n` : ''}The text to judge:\n${text}`);
      if (verdict.pass !== false) return verdict;
      // A judgement does not say which words are at fault, so all of them go.
      return action === 'redact'
        ? { pass: true, text: REDACTED }
        : refuse([verdict.reason, rule && `The rule: ${rule}`].filter(Boolean).join(' '));
    }
    const cleaned = withoutMatches(text, pattern ?? '');
    if (cleaned === undefined) return { reason: `The pattern ${pattern} took too long to check.` };
    if (cleaned === text) return { pass: true };
    return action === 'redact' ? { pass: true, text: cleaned } : refuse(rule ?? `It matches the pattern ${pattern}.`);
  },
});

/** A member's result is mail, which can be tidied. The first agent's has been shown as it is, so it must be `bare`. */
const outputGate = (schema: Record<string, unknown>, bare: boolean): Gate => ({
  on: 'result',
  async check(reply) {
    // Models put JSON in a fence however they are asked.
    const text = reply.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
    if (bare && text !== reply.trim()) return { pass: false, reason: 'It must be JSON without a code fence.' };
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      return { pass: false, reason: `It must be JSON and nothing else: ${messageOf(error)}.` };
    }
    const { Validator } = await import('@cfworker/json-schema');
    const { valid, errors } = new Validator(structuredClone(schema), '2020-12', false).validate(value);
    const faults = errors.slice(0, 10).map(({ instanceLocation, error }) => `- ${instanceLocation}: ${error}`);
    return valid ? { pass: true, text } : { pass: false, reason: `It does not meet the schema:\n${faults.join('\n')}` };
  },
});

/** Patterns run before judges and the user, who then never see redacted text. Blocking runs before redacting. */
const rankOf = ({ action, role }: Guardrail): number => ({ block: 0, redact: 1, ask: 4 })[action] + (role ? 2 : 0);

export const createGuardrails = (): Feature => ({
  equip: ({ agent, setup: { guardrails = [], output, rules } }) => ({
    gates: [
      ...guardrails.toSorted((a, b) => rankOf(a) - rankOf(b)).map(guardrailGate),
      ...(output ? [outputGate(output, agent === LEADER)] : []),
    ],
    news: {
      output: output
        ? `Your final reply must be JSON alone, with no code fence, and meet this JSON Schema:\n${JSON.stringify(output)}`
        : '',
      rules: rules?.length
        ? `Your role narrows your permissions, and the last rule that matches counts: ${rules.map(({ effect, kind, pattern }) => `${effect} ${kind} ${pattern}`).join('; ')}`
        : '',
    },
  }),
});
