import type { ElicitRequestFormParams, McpServer } from '@modelcontextprotocol/server';
import { type Attendance, describeApproval } from '../../../shared/client/attendant.ts';
import { printable } from '../../../shared/util/printable.ts';

type Form = ElicitRequestFormParams['requestedSchema'];

const DECISION: Form = {
  type: 'object',
  properties: {
    allow: { type: 'boolean', title: 'Allow it' },
    comment: { type: 'string', title: 'A comment for the agent' },
  },
  required: ['allow'],
};
const ANSWER: Form = {
  type: 'object',
  properties: { answer: { type: 'string', title: 'Your answer' } },
  required: ['answer'],
};

/** A person may take as long as they like, and the library wants a limit. This is the longest that a timer holds. */
const TIMEOUT_MS = 2 ** 31 - 1;

/** Puts approvals and questions to the client's user, if it can show a form. The calling model never decides. */
export function attendByElicitation({ server }: McpServer): Attendance {
  if (!server.getClientCapabilities()?.elicitation?.form) return {};

  async function ask(message: string, requestedSchema: Form, signal: AbortSignal) {
    const { action, content } = await server.elicitInput(
      { message: printable(message), requestedSchema },
      { signal, timeout: TIMEOUT_MS },
    );
    return action === 'accept' ? content : undefined;
  }

  return {
    async onApproval(approval, signal) {
      const form = await ask(describeApproval(approval), DECISION, signal);
      return { allow: form?.allow === true, comment: form?.comment?.toString() };
    },
    async onQuestion({ from, text, choices = [] }, signal) {
      const message = [`${from} asks: ${text}`, ...choices.map(({ value, label }) => `${value}: ${label}`)].join('\n');
      return (await ask(message, ANSWER, signal))?.answer?.toString();
    },
  };
}
