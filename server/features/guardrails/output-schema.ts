import { messageOf } from '../../../shared/util/text.ts';
import type { Gate } from '../../team/ports.ts';

/** A member's result is mail, which can be tidied. The first agent's has been shown as it is, so it must be `bare`. */
export const outputGate = (schema: Record<string, unknown>, bare: boolean): Gate => ({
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
