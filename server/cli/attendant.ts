import { createInterface } from 'node:readline/promises';
import type { Connection } from '../../shared/connection.ts';
import { USER } from '../../shared/names.ts';
import type { TeamState } from '../../shared/team-state.ts';
import type { AgentTree } from './agent-tree.ts';
import { printable } from './terminal.ts';

const NOBODY = 'Nobody is at the terminal';

/** Puts approvals and questions to the person at the terminal, one at a time. With no person there, it refuses them. */
export class Attendant {
  private readonly attended = process.stdin.isTTY && process.stderr.isTTY;
  private readonly handled = new Set<string>();
  private current?: { id: string; abort: AbortController };

  constructor(
    private readonly connection: Connection,
    private readonly conversation: string,
    private readonly state: TeamState,
    private readonly tree: AgentTree,
  ) {}

  /** Call whenever the state has changed. */
  check(): void {
    const { approvals, requests } = this.state;
    const needs = [
      ...approvals.map((approval) => ({
        id: approval.approval,
        meet: (signal: AbortSignal) => this.approve(approval, signal),
      })),
      ...requests
        .filter(({ to }) => to === USER)
        .map(({ message, from, text }) => ({
          id: message,
          meet: (signal: AbortSignal) => this.answer(from, text, signal),
        })),
    ];
    if (this.current) {
      // It may have been settled in a browser.
      if (!needs.some(({ id }) => id === this.current?.id)) this.current.abort.abort();
      return;
    }
    const need = needs.find(({ id }) => !this.handled.has(id));
    if (!need) return;
    this.handled.add(need.id);
    this.current = { id: need.id, abort: new AbortController() };
    void need
      .meet(this.current.abort.signal)
      .catch(() => {}) // Someone else was first.
      .then(() => {
        this.current = undefined;
        this.check();
      });
  }

  private async approve(
    { approval, agent, tool, arguments: args }: TeamState['approvals'][number],
    signal: AbortSignal,
  ): Promise<void> {
    const details = Object.entries(JSON.parse(args)).map(
      ([name, value]) => `  ${name}: ${String(value).replaceAll('\n', '\n    ')}`,
    );
    const typed = this.attended
      ? await this.prompt(
          `${agent} wants to use ${tool}:\n${details.join('\n')}`,
          'Allow? y, n, or a reason to refuse: ',
          signal,
        )
      : `${NOBODY} to approve it.`;
    const allow = /^y(es)?$/i.test(typed);
    const comment = allow || /^(no?)?$/i.test(typed) ? undefined : typed;
    await this.connection.request('decide', { conversation: this.conversation, approval, allow, comment });
  }

  private async answer(asker: string, question: string, signal: AbortSignal): Promise<void> {
    let text = this.attended
      ? ''
      : `${NOBODY} to answer. Go on without an answer if you can, and say what you assumed.`;
    while (!text) text = await this.prompt(`${asker} asks: ${question}`, '> ', signal);
    await this.connection.request('send', { conversation: this.conversation, to: asker, text });
  }

  private async prompt(context: string, prompt: string, signal: AbortSignal): Promise<string> {
    this.tree.hold();
    process.stderr.write(`\n${printable(context)}\n`);
    const lines = createInterface({ input: process.stdin, output: process.stderr });
    // While readline owns the keyboard, Ctrl-C and Ctrl-D are only keys.
    const interrupt = (): boolean => process.kill(process.pid, 'SIGINT');
    lines.on('close', interrupt);
    try {
      return (await lines.question(prompt, { signal })).trim();
    } finally {
      lines.off('close', interrupt).close();
      this.tree.release();
    }
  }
}
