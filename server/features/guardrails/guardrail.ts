import type { Guardrail } from '../../../shared/protocol/records.ts';
import { REDACTED, withoutMatches } from '../../library/roles/pattern.ts';
import type { Gate, GateOutcome } from '../../team/ports.ts';

export const guardrailGate = ({ on, pattern, role, rule, action }: Guardrail): Gate => ({
  on,
  async check(text, { review }) {
    const refuse = (reason: string): GateOutcome => ({ pass: false, reason, ask: action === 'ask' });
    if (role) {
      const verdict = await review(role, `${rule ? `The rule: ${rule}\n\n` : ''}The text to judge:\n${text}`);
      if (verdict.pass || verdict.ask) return verdict;
      // A judgement does not say which words are at fault, so all of them go.
      return action === 'redact'
        ? { pass: true, text: REDACTED }
        : refuse([verdict.reason, rule && `The rule: ${rule}`].filter(Boolean).join(' '));
    }
    const cleaned = withoutMatches(text, pattern ?? '');
    if (cleaned === undefined)
      return { pass: false, ask: true, reason: `The pattern ${pattern} took too long to check.` };
    if (cleaned === text) return { pass: true };
    return action === 'redact' ? { pass: true, text: cleaned } : refuse(rule ?? `It matches the pattern ${pattern}.`);
  },
});
