import { createInterface } from 'node:readline/promises';
import { type Attendance, describeApproval } from '../../shared/attendant.ts';
import { printable } from '../../shared/printable.ts';
import type { AgentTree } from './agent-tree.ts';

/** Puts approvals and questions to the person at the terminal, if there is one. */
export function attendTerminal(tree: () => AgentTree | undefined): Attendance {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return {};

  async function ask(context: string, prompt: string, signal: AbortSignal): Promise<string> {
    tree()?.hold();
    process.stderr.write(`\n${printable(context)}\n`);
    const lines = createInterface({ input: process.stdin, output: process.stderr });
    // While readline owns the keyboard, Ctrl-C and Ctrl-D are only keys.
    const interrupt = (): boolean => process.kill(process.pid, 'SIGINT');
    lines.on('close', interrupt);
    try {
      return (await lines.question(prompt, { signal })).trim();
    } finally {
      lines.off('close', interrupt).close();
      tree()?.release();
    }
  }

  return {
    async onApproval(approval, signal) {
      const prompt = 'Allow? y, a (for this conversation), n, or a reason to refuse: ';
      const typed = await ask(describeApproval(approval), prompt, signal);
      const allow = /^(y|yes|a)$/i.test(typed);
      return { allow, remember: /^a$/i.test(typed), comment: allow || /^no?$/i.test(typed) ? undefined : typed };
    },
    async onQuestion({ from, text: question }, signal) {
      let text = '';
      while (!text) text = await ask(`${from} asks: ${question}`, '> ', signal);
      return text;
    },
  };
}
