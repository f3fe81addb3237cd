import { createInterface } from 'node:readline/promises';
import type { Connection } from '../../shared/connection.ts';
import { USER } from '../../shared/names.ts';
import type { Approval } from '../../shared/records.ts';
import type { Refusal } from '../../shared/refusal.ts';
import type { TeamState } from '../../shared/team-state.ts';
import type { AgentTree } from './agent-tree.ts';
import { printable } from './terminal.ts';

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
    private readonly onError: (error: Error) => void,
  ) {}

  /** Call whenever the state has changed. */
  check(): void {
    const { approvals, requests } = this.state;
    const needs = [
      ...approvals
        .filter(({ review }) => !review)
        .map((approval) => ({
          id: approval.approval,
          meet: (signal: AbortSignal) => this.approve(approval, signal),
        })),
      ...requests
        .filter(({ to }) => to === USER)
        .map(({ message, from, text }) => ({
          id: message,
          meet: (signal: AbortSignal) => this.answer(message, from, text, signal),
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
      .catch((error: Refusal) => {
        if (error.code === 'disconnected') this.handled.delete(need.id);
        // Unless someone else was first, the team would now wait for ever.
        else if (error.code !== 'not_found' && error.name !== 'AbortError') this.onError(error);
      })
      .then(() => {
        this.current = undefined;
        this.check();
      });
  }

  private async approve(
    { approval, agent, call, tool, arguments: args, target, reason, diff, remember: rules }: Approval,
    signal: AbortSignal,
  ): Promise<void> {
    // Where a reviewer gave no verdict, a refusal would count as a rejection that nobody made.
    if (!this.attended && call.startsWith('verdict ')) throw new Error(`A review needs a person. ${reason}`);
    const details =
      diff ??
      Object.entries(JSON.parse(args))
        .map(
          ([name, value]) =>
            `  ${name}: ${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('\n', '\n    ')}`,
        )
        .join('\n');
    const asked = `${agent} wants to use ${tool}:\n${details}\n${reason}${details.includes(target) ? '' : ` (${target})`}`;
    const typed = this.attended
      ? await this.prompt(asked, 'Allow? y, a (for this conversation), n, or a reason to refuse: ', signal)
      : 'Nobody is at the terminal to approve it.';
    const allow = /^(y|yes|a)$/i.test(typed);
    const remember = /^a$/i.test(typed) && rules.length > 0;
    const comment = allow || /^(no?)?$/i.test(typed) ? undefined : typed;
    await this.connection.request('decide', { conversation: this.conversation, approval, allow, comment, remember });
  }

  private async answer(message: string, asker: string, question: string, signal: AbortSignal): Promise<void> {
    if (!this.attended)
      return void (await this.connection.request('decline', { conversation: this.conversation, message }));
    let text = '';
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
