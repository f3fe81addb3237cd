// A conversation on a terminal: its transcript, the live team and the composer. `muster` and `muster run` both show it.
import type { ReadStream } from 'node:tty';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { formatCost } from '../../../shared/state/usage.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { addressed, mentionOptions, namesAgent } from './input/addressing.ts';
import { Composer, type Option, type Request } from './input/composer.ts';
import { History } from './input/history.ts';
import { takeKeyboard } from './input/keyboard.ts';
import { type Block, warning } from './output/blocks.ts';
import { Feed } from './output/feed.ts';
import { blockRows, draftRows, isAtWork, SPINNER_MS, teamRows } from './output/layout.ts';
import { type Picture, Screen, windowSize } from './output/screen.tsx';
import { dim, safeLine } from './output/style.ts';

/** What the command behind the terminal does with what the person types. */
export interface Controls {
  send(text: string, to?: string): Promise<unknown>;
  /** Escape. */
  stop(): void;
  /** Ctrl-C, or Ctrl-D in an empty field. */
  interrupt(key: 'ctrl-c' | 'ctrl-d'): void;
  /** How to carry out the typed text, if it is a command. */
  command?(typed: string): (() => unknown) | undefined;
  completions?(typed: string): Option[];
  /** The first words of the last row. */
  status?(): string[];
}

const FRAME_MS = 30;
const BELL = '\x07';

const tokens = ({ usage }: TeamState): string => {
  const count = usage.input + usage.output;
  return count < 1000 ? `${count} tokens` : `${Math.round(count / 1000)}k tokens`;
};

export class Terminal {
  readonly composer: Composer;
  private readonly history = new History();
  private feed = new Feed();
  private screen? = new Screen();
  /** Rows that wait for the next frame. */
  private readonly settled: string[] = [];
  private last?: Block;
  private timer?: NodeJS.Timeout;
  private readonly spinner = setInterval(() => this.state.state === 'working' && this.drawSoon(), SPINNER_MS);
  private releaseKeyboard?: () => void;

  constructor(
    private readonly input: ReadStream | undefined,
    private readonly controls: Controls,
  ) {
    this.composer = new Composer(this.history, {
      completions: (typed) => [...mentionOptions(typed, this.state), ...(controls.completions?.(typed) ?? [])],
      isDirected: (typed) => namesAgent(typed, this.state) || controls.command?.(typed) !== undefined,
      submit: (typed) => void this.submit(typed),
    });
    process.stderr.on('resize', this.draw);
  }

  get state(): TeamState {
    return this.feed.state;
  }

  get isAtWork(): boolean {
    return isAtWork(this.feed);
  }

  /** Goes on with another conversation. */
  show(feed: Feed): void {
    this.takeNews();
    this.feed = feed;
    for (const text of feed.sentByUser()) this.history.add(text);
    this.drawSoon();
  }

  onFrame(frame: FeedFrame): void {
    this.feed.apply(frame);
    this.drawSoon();
  }

  print(block: Block): void {
    this.takeNews();
    this.settle(block);
    this.drawSoon();
  }

  /** Prints a line that the terminal itself wraps, so that it can be clicked or copied whole. */
  printWhole(line: string): void {
    this.takeNews();
    this.settled.push(line);
    this.drawSoon();
  }

  /** Shows the composer, and starts to take keys. */
  listen(): void {
    if (!this.input || !this.screen) return;
    this.releaseKeyboard ??= takeKeyboard(this.input, {
      onKey: (key) => {
        this.press(key);
        this.drawSoon(0);
      },
      onText: (text) => {
        this.composer.type(text);
        this.drawSoon(0);
      },
    });
    this.draw();
  }

  async ask(request: Omit<Request, 'reply'>, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    this.listen();
    process.stderr.write(BELL);
    return new Promise<string>((reply, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      this.composer.ask({ ...request, reply });
      this.drawSoon();
    }).finally(() => {
      this.composer.ask(undefined);
      this.drawSoon();
    });
  }

  drawSoon(delay = FRAME_MS): void {
    if (delay === 0) clearTimeout(this.timer);
    if (delay === 0 || !this.timer) this.timer = setTimeout(this.draw, delay);
  }

  /** Gives the terminal back. The transcript stays on it. */
  close(): void {
    clearInterval(this.spinner);
    process.stderr.off('resize', this.draw);
    this.leave();
  }

  private leave(): void {
    this.releaseKeyboard?.();
    this.releaseKeyboard = undefined;
    this.takeNews();
    this.screen?.draw(this.settled.splice(0), { rows: [] });
    this.screen?.close();
    this.screen = undefined;
  }

  private suspend(): void {
    this.leave();
    // The whole job stops here, until the shell continues it.
    process.kill(0, 'SIGTSTP');
    this.screen = new Screen();
    this.listen();
  }

  private press(key: string): void {
    if (key === 'escape' && this.composer.closeMenu()) return;
    if (key === 'escape') this.controls.stop();
    else if (key === 'ctrl-c' || (key === 'ctrl-d' && !this.composer.editor.text)) this.controls.interrupt(key);
    else if (key === 'ctrl-z') this.suspend();
    else this.composer.press(key);
  }

  private async submit(typed: string): Promise<void> {
    const send = (): Promise<unknown> => {
      const { text, to } = addressed(typed, this.state);
      return this.controls.send(text, to);
    };
    try {
      await (this.controls.command?.(typed) ?? send)();
    } catch (error) {
      this.print(warning(`Not sent. ${messageOf(error)}`));
      // If the field is in use again, Up brings the text back.
      if (!this.composer.editor.text) this.composer.set(typed);
    }
  }

  private takeNews(): void {
    for (const block of this.feed.news()) this.settle(block);
  }

  private settle(block: Block): void {
    if (!block.tight || !this.last?.tight) this.settled.push('');
    for (const row of blockRows(block, windowSize().width)) this.settled.push(row);
    this.last = block;
  }

  private statusRow(): string {
    const { state } = this;
    const spent = state.usage.output > 0 ? [tokens(state), ...(state.usage.usd ? [formatCost(state.usage)] : [])] : [];
    return dim(`  ${safeLine([...(this.controls.status?.() ?? []), ...spent].join(' · '))}`);
  }

  private placeholder(): string {
    if (this.isAtWork) return 'Type to redirect, @ for a member, Esc to stop';
    return this.state.paused ? 'Paused. Send a message or /resume to go on' : 'Type a job, or / for commands';
  }

  /** The live rows never fill the window, because rows that have scrolled out of it cannot be drawn again. */
  private picture(): Picture {
    const { width, height } = windowSize();
    const field = this.releaseKeyboard && this.composer.picture(width, height - 3, this.placeholder());
    const below = field ? ['', ...field.rows, this.statusRow()] : [];
    const room = height - 1 - below.length;
    const team = teamRows(this.feed, Math.ceil(room / 2));
    const above = [...draftRows(this.feed, width, room - team.length), ...team];
    const cursor = field && { x: field.cursor.x, y: field.cursor.y + above.length + 1 };
    return { rows: [...above, ...below], cursor };
  }

  private readonly draw = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.takeNews();
    this.screen?.draw(this.settled.splice(0), this.picture());
  };
}
