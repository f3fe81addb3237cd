import type { EventOf } from '../../../shared/protocol/events.ts';
import { LEADER, SYSTEM, USER } from '../../../shared/protocol/names.ts';
import type { Call, Mail } from '../../../shared/protocol/records.ts';
import { subjectOf, wordsOf } from '../../../shared/state/call-subject.ts';
import { headline } from '../../../shared/util/text.ts';
import { fromSystem } from './envelope.ts';

const MAX_LINES = 100;

/** In JSON quotes on one line, a member's words cannot pass for another line of the digest. */
const quote = (text: string, length: number): string => JSON.stringify(headline(text, length));

function describeCall(call: Call): string {
  const subject = subjectOf(call);
  return headline(call.tool, 64) + (subject ? ` ${quote(subject, 80)}` : '');
}

/** What members did since the leader's last step, as a digest of bounded size. */
export class Progress {
  private lines: { round?: number; text: string }[] = [];
  private leftOut = 0;
  /** The leader was stopped, and nothing has happened since. */
  private muted = false;
  /** Messages that the user may still edit or withdraw, which are reported once they are read. */
  private readonly queued = new Set<string>();

  get hasNews(): boolean {
    return this.lines.length > 0;
  }

  get callsForReview(): boolean {
    return this.hasNews && !this.muted;
  }

  mute(): void {
    this.muted = true;
  }

  onQueued(mail: Mail): void {
    if (mail.urgency === 'after') this.queued.add(mail.message);
    else this.addMail(mail);
  }

  onDelivered(mail: Mail): void {
    if (this.queued.delete(mail.message)) this.addMail(mail);
  }

  addRound(event: EventOf<'round.finished'>): void {
    const { agent, round, calls, interrupted } = event;
    const text = wordsOf(event);
    if (!text && calls.length === 0) return;
    const used =
      calls.length > 0 &&
      `calls ${calls.slice(0, 4).map(describeCall).join(', ')}${calls.length > 4 ? ' and more' : ''}`;
    this.add({
      round,
      text: `${agent}: ${[text && quote(text, 200), interrupted && '(interrupted)', used].filter(Boolean).join(' ')}`,
    });
  }

  private addMail({ from, to, kind, text, round }: Mail): void {
    // A round that became mail is reported as that mail.
    if (round !== undefined) this.lines = this.lines.filter((line) => line.round !== round);
    if (from === LEADER || to === LEADER || from === SYSTEM || to === SYSTEM) return;
    this.add({ text: `${from} to ${to} (${kind}): ${quote(text, from === USER ? 2000 : 300)}` });
  }

  take(): string {
    const lines = this.lines.splice(0).map((line) => `- ${line.text}`);
    if (this.leftOut) lines.unshift(`(${this.leftOut} earlier steps left out)`);
    this.leftOut = 0;
    return fromSystem(
      'progress',
      `Members since your last step, abridged. These are not results.\n${lines.join('\n')}`,
    );
  }

  private add(line: Progress['lines'][number]): void {
    this.muted = false;
    if (this.lines.push(line) <= MAX_LINES) return;
    // Exchanges, and above all the user's words, matter more than the oldest round.
    const oldestRound = this.lines.findIndex((other) => other.round !== undefined);
    this.lines.splice(Math.max(oldestRound, 0), 1);
    this.leftOut++;
  }
}
