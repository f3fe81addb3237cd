import { type Attendance, describeApproval } from '../../../shared/client/attendant.ts';
import type { Keyboard } from './keyboard.ts';

/** Puts approvals and questions to the person at the terminal. An approval waits until it has been `explained`. */
export function attendTerminal(keyboard: Keyboard, explained: () => Promise<void>): Attendance {
  return {
    async onApproval(approval, signal) {
      await explained();
      signal.throwIfAborted();
      const prompt = 'Allow? y, a (for this conversation), n, or a reason to refuse: ';
      const typed = await keyboard.ask(describeApproval(approval), prompt, signal);
      const allow = /^(y|yes|a)$/i.test(typed);
      return { allow, remember: /^a$/i.test(typed), comment: allow || /^no?$/i.test(typed) ? undefined : typed };
    },
    async onQuestion({ from, text: question }, signal) {
      let text = '';
      while (!text) text = await keyboard.ask(`${from} asks: ${question}`, '> ', signal);
      return text;
    },
  };
}
