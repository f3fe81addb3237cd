import { USER } from '../protocol/names.ts';
import type { Approval } from '../protocol/records.ts';
import { Refusal } from '../protocol/refusal.ts';
import { approvalsForUser } from '../state/team-queries.ts';
import type { Request, TeamState } from '../state/team-state.ts';
import { headline } from '../util/text.ts';
import type { Connection } from './connection.ts';

export type Decision = boolean | { allow: boolean; comment?: string; remember?: boolean };

/** Callbacks that ask a person. Without one, its requests are refused. `signal` aborts if a request is settled elsewhere. */
export interface Attendance {
  onApproval?(approval: Approval, signal: AbortSignal): Decision | Promise<Decision>;
  /** With no text, the asker is told that no answer will come. */
  onQuestion?(question: Request, signal: AbortSignal): string | undefined | Promise<string | undefined>;
}

/** Puts a conversation's approvals and questions to a person, one at a time. */
export class Attendant {
  /** What was refused because there was no person to put it to, a line for each. */
  readonly refused: string[] = [];
  private readonly handled = new Set<string>();
  private current?: { id: string; abort: AbortController };
  private left = false;

  constructor(
    private readonly connection: Connection,
    private readonly conversation: string,
    private readonly state: TeamState,
    private readonly attendance: Attendance,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Call whenever the state has changed. */
  check(): void {
    const needs = this.left ? [] : this.needs();
    if (this.current) {
      // It may have been settled in a browser.
      if (!needs.some(({ id }) => id === this.current?.id)) this.current.abort.abort();
      return;
    }
    const need = needs.find(({ id }) => !this.handled.has(id));
    if (!need) return;
    const abort = new AbortController();
    const passed = new Promise((resolve) => abort.signal.addEventListener('abort', resolve));
    this.handled.add(need.id);
    this.current = { id: need.id, abort };
    void Promise.race([passed, need.meet(abort.signal)])
      .catch((error: unknown) => {
        const code = error instanceof Refusal && error.code;
        if (code === 'disconnected') this.handled.delete(need.id);
        // Unless someone else was first, the team would now wait for ever.
        else if (code !== 'not_found') this.onError(error);
      })
      .then(() => {
        this.current = undefined;
        this.check();
      });
  }

  leave(): void {
    this.left = true;
    this.check();
  }

  private needs(): { id: string; meet(signal: AbortSignal): Promise<void> }[] {
    const questions = this.state.requests.filter(({ to }) => to === USER);
    return [
      ...approvalsForUser(this.state).map((one) => ({ id: one.approval, meet: this.approve.bind(this, one) })),
      ...questions.map((one) => ({ id: one.message, meet: this.answer.bind(this, one) })),
    ];
  }

  private async approve(approval: Approval, signal: AbortSignal): Promise<void> {
    const { onApproval = refuse } = this.attendance;
    const decision = await onApproval(approval, signal);
    signal.throwIfAborted();
    const { allow, comment, remember }: Exclude<Decision, boolean> =
      typeof decision === 'object' ? decision : { allow: decision };
    await this.connection.request('decide', {
      conversation: this.conversation,
      approval: approval.approval,
      allow,
      comment: comment?.trim() || undefined,
      remember: remember && approval.remember.length > 0,
    });
    if (onApproval === refuse)
      this.refused.push(
        `${approval.agent} wanted to use ${approval.tool} (${headline(approval.target, 200)}). ${approval.reason}`,
      );
  }

  private async answer(question: Request, signal: AbortSignal): Promise<void> {
    const { connection, conversation } = this;
    const { from, message } = question;
    const text = await this.attendance.onQuestion?.(question, signal);
    signal.throwIfAborted();
    if (text?.trim()) await connection.request('send', { conversation, to: from, text, answers: message });
    else await connection.request('decline', { conversation, message });
    // At a workflow's branch the leader picks the route instead, so nothing was refused.
    if (!this.attendance.onQuestion && !question.stage)
      this.refused.push(`${from} asked: ${headline(question.text, 200)}`);
  }
}

function refuse({ verdictOn, reason }: Approval): Decision {
  // Where a reviewer gave no verdict, a refusal would count as a rejection that nobody made.
  if (verdictOn) throw new Error(`A review needs a person. ${reason}`);
  return { allow: false, comment: 'Nobody is there to approve it.' };
}

export const describeRefused = (refused: readonly string[]): string =>
  ['Refused, because there was no person to ask:', ...refused].join('\n  ');

/** An approval in plain text, for a person who has no page. */
export function describeApproval({ agent, tool, arguments: args, target, reason, diff }: Approval): string {
  const describe = ([name, value]: [string, unknown]): string =>
    `  ${name}: ${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('\n', '\n    ')}`;
  const details = diff ?? Object.entries(JSON.parse(args)).map(describe).join('\n');
  return `${agent} wants to use ${tool}:\n${details}\n${reason}${details.includes(target) ? '' : ` (${target})`}`;
}
