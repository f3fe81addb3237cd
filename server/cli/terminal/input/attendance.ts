// Approvals and questions, put to the person at the terminal.
import type { Attendance } from '../../../../shared/client/attendant.ts';
import type { Approval } from '../../../../shared/protocol/records.ts';
import { approvalBlock, type Block } from '../output/blocks.ts';
import type { Option, Request } from './composer.ts';

interface Asker {
  ask(request: Omit<Request, 'reply'>, signal: AbortSignal): Promise<string>;
  print(block: Block): void;
}

function decisionsOn({ remember }: Approval): Option[] {
  const patterns = remember.map(({ pattern }) => pattern).join(', ');
  return [
    { text: 'y', label: 'Allow (y)' },
    ...(remember.length > 0 ? [{ text: 'a', label: 'Allow for this conversation (a)', hint: patterns }] : []),
    { text: 'n', label: 'Refuse (n)' },
  ];
}

/** An approval waits until it has been `explained`. */
export function attendance(terminal: Asker, explained: () => Promise<void>): Attendance {
  return {
    async onApproval(approval, signal) {
      await explained();
      const request = {
        title: `Allow ${approval.agent} to use ${approval.tool}? ${approval.target}`,
        placeholder: 'Choose and press Enter, or type a reason to refuse',
        options: decisionsOn(approval),
        onOpen: () => terminal.print(approvalBlock(approval)),
      };
      const typed = await terminal.ask(request, signal);
      const allow = /^(y|yes|a)$/i.test(typed);
      return { allow, remember: /^a$/i.test(typed), comment: allow || /^no?$/i.test(typed) ? undefined : typed };
    },
    onQuestion({ from, text, choices = [] }, signal) {
      const options = choices.map(({ value, label, hint }) => ({ text: value, label, hint }));
      return terminal.ask({ title: `${from} asks: ${text}`, placeholder: 'Type your answer', options }, signal);
    },
  };
}
