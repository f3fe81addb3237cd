// The gates that a role asks for in its file.
import type { Feature } from '../feature.ts';
import { guardrailGate } from './guardrail.ts';
import { outputGate } from './output-schema.ts';

export const roleGates: Feature = {
  equip: ({ setup: { guardrails = [], output } }) => ({
    gates: [...guardrails.map(guardrailGate), ...(output ? [outputGate(output)] : [])],
    news: output && {
      output: `Your final reply must be JSON alone, and meet this JSON Schema:\n${JSON.stringify(output)}`,
    },
  }),
};
