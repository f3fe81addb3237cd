// The gates that a role asks for in its file, and what its agent is told of its limits.
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Guardrail } from '../../../shared/protocol/records.ts';
import type { Feature } from '../../app/feature.ts';
import { guardrailGate } from './guardrail.ts';
import { outputGate } from './output-schema.ts';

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
