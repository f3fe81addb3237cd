// The person's keyboard, for as long as a run lasts. A line is the reply to the prompt before it, or else a message.
import { EventEmitter, once } from 'node:events';
import { fstatSync, openSync } from 'node:fs';
import { createInterface, type Interface } from 'node:readline';
import { ReadStream } from 'node:tty';
import { printable } from '../../../shared/util/printable.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { program } from '../../platform/processes/programs.ts';
import { runProgram } from '../../platform/processes/start.ts';

/** What else draws on the terminal. It is held while the person types. */
interface Screen {
  hold(): void;
  release(): void;
}

/** The terminal's input, if there is one. After `command | muster run` that is not stdin. */
export function terminalInput(): ReadStream | undefined {
  if (process.stdin.isTTY) return process.stdin;
  const stdin = fstatSync(0);
  if (!process.stderr.isTTY || !(stdin.isFIFO() || stdin.isFile())) return undefined;
  return unlessFails(() => new ReadStream(openSync('/dev/tty', 'r')));
}

/** The system stops a background job that reads its terminal. */
async function isInBackground(): Promise<boolean> {
  const columns = ['-o', 'pgid=', '-o', 'tpgid=', '-p', `${process.pid}`];
  const { stdout } = await runProgram(program('ps'), columns).catch(() => ({ stdout: '' }));
  const [own, foreground = 0] = stdout.toString().trim().split(/\s+/).map(Number);
  return foreground > 0 && foreground !== own;
}

const interrupt = (): boolean => process.kill(process.pid, 'SIGINT');

export class Keyboard {
  private lines?: Interface;
  private isAsking = false;
  private isTyping = false;
  private isClosed = false;
  private readonly events = new EventEmitter<{ reply: [string]; blank: [] }>();

  constructor(
    private readonly input: ReadStream,
    private readonly screen: Screen,
    private readonly onMessage: (text: string) => void,
  ) {}

  /** Starts to take messages. */
  async listen(): Promise<void> {
    if (!(await isInBackground()) && !this.isClosed) this.open();
  }

  async ask(context: string, prompt: string, signal: AbortSignal): Promise<string> {
    // A message that is half typed must not become the reply to something that the person has not seen.
    if (this.lines?.line) {
      this.show('The team needs you, once you send or clear this line: ');
      await once(this.events, 'blank', { signal });
    }
    this.open();
    this.isAsking = true;
    this.screen.hold();
    process.stderr.write(`\n${printable(context)}\n`);
    this.show(prompt);
    try {
      const [reply] = await once(this.events, 'reply', { signal });
      return reply;
    } finally {
      this.isAsking = false;
      // If it was settled elsewhere, what was typed so far stays, as a message.
      if (this.lines?.line) this.show('Settled elsewhere. Message: ');
      else this.stopTyping();
    }
  }

  /** Gives the terminal back, and returns what was typed but not sent. */
  close(): string {
    const { lines } = this;
    const unsent = lines?.line ?? '';
    if (unsent) process.stderr.write('\n');
    this.isAsking = false;
    this.isClosed = true;
    lines?.close();
    return unsent;
  }

  private open(): Interface {
    if (this.lines) return this.lines;
    const lines = createInterface({ input: this.input, output: process.stderr, prompt: '' });
    const beforeKey = (): void => {
      if (!this.isTyping) this.show('Message: ');
    };
    const afterKey = (): void => {
      if (!lines.line && !this.isAsking) this.stopTyping();
    };
    this.input.prependListener('keypress', beforeKey).on('keypress', afterKey);
    lines.on('line', (line) => {
      if (this.isAsking) this.events.emit('reply', line.trim());
      else if (line.trim()) this.onMessage(line.trim());
      this.isAsking = false;
    });
    // While readline owns the keyboard, Ctrl-C and Ctrl-D are only keys. It also pauses after Ctrl-Z.
    lines.on('SIGINT', interrupt).on('SIGCONT', () => lines.resume());
    lines.on('close', () => {
      this.input.off('keypress', beforeKey).off('keypress', afterKey);
      this.lines = undefined;
      this.stopTyping();
      if (this.isAsking) interrupt();
    });
    this.lines = lines;
    return lines;
  }

  private show(prompt: string): void {
    this.isTyping = true;
    this.screen.hold();
    this.lines?.setPrompt(prompt);
    this.lines?.prompt(true);
  }

  /** Clears the empty prompt, and lets the screen draw again. */
  private stopTyping(): void {
    if (!this.isTyping) return;
    this.isTyping = false;
    this.lines?.setPrompt('');
    process.stderr.write('\r\x1b[K');
    this.screen.release();
    this.events.emit('blank');
  }
}
