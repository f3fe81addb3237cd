import type { EventOf, Mail } from '../../shared/events.ts';
import { LEADER, SYSTEM } from '../../shared/names.ts';
import { headline } from '../../shared/text.ts';
import { fromSystem } from './envelope.ts';

const MAX_LINES = 100;

/** In JSON quotes on one line, a member's words cannot pass for another line of the digest. */
const quote = (text: string, length: number): string => JSON.stringify(headline(text, length));

/** What members did since the leader's last step, as a digest of bounded size. */
export class Progress {
  private lines: { round?: number; write(): string }[] = [];
  private leftOut = 0;

  get hasNews(): boolean {
    return this.lines.length > 0;
  }

  addRound({ agent, round, text, calls, interrupted }: EventOf<'round.finished'>): void {
    if (!text && calls.length === 0) return;
    const write = (): string => {
      const used = calls.slice(0, 3).map((call) => `${call.tool} ${call.arguments.slice(0, 60)}`);
      const parts = [
        text && quote(text, 120),
        interrupted && '(interrupted)',
        used.length && `calls ${headline(used.join(', '), 200)}`,
      ];
      return `${agent}: ${parts.filter(Boolean).join(' ')}`;
    };
    this.add({ round, write });
  }

  addMail({ from, to, kind, text, round }: Mail): void {
    // A round that became mail is reported as that mail.
    if (round !== undefined && this.lines.at(-1)?.round === round) this.lines.pop();
    if (from === LEADER || to === LEADER || from === SYSTEM) return;
    this.add({ write: () => `${from} to ${to} (${kind}): ${quote(text, kind === 'user' ? 600 : 200)}` });
  }

  take(): string {
    const lines = this.lines.splice(0).map((line) => `- ${line.write()}`);
    if (this.leftOut) lines.unshift(`(${this.leftOut} earlier steps left out)`);
    this.leftOut = 0;
    return fromSystem(
      'progress',
      `Members since your last step, abridged. These are not results.\n${lines.join('\n')}`,
    );
  }

  private add(line: Progress['lines'][number]): void {
    if (this.lines.push(line) <= MAX_LINES) return;
    // Exchanges, and above all the user's words, matter more than the oldest round.
    const oldestRound = this.lines.findIndex((other) => other.round !== undefined);
    this.lines.splice(Math.max(oldestRound, 0), 1);
    this.leftOut++;
  }
}
