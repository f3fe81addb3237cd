// Input from a pipe or a file. A silent pipe may have a slow writer, or one that never meant to write, so the task waits
// only a while for it, and what comes later follows as messages.
import { once } from 'node:events';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { countDown } from '../../../shared/util/clock.ts';
import { iconv } from '../../workspace/files/text/encodings.ts';
import { formatOf } from '../../workspace/files/text/text-files.ts';
import { WrongUsage } from '../usage.ts';

/** How long the task waits for input to begin. */
const FIRST_SILENCE_MS = 3000;
/** How long it then waits for the end. A writer such as `tail -f` never ends. */
const REST_MS = 10_000;
/** Late input that arrives together is one message. */
const GATHER_MS = 200;

const LATE_HEADING = 'More of the input that was piped in with the task:';

/** Judged by whole lines, since a piece of a stream may end inside a character. */
const encodingOf = (start: Buffer): string =>
  formatOf(start.subarray(0, start.lastIndexOf('\n') + 1 || undefined))?.encoding ?? 'UTF-8';

export class PipedInput {
  private unsent = '';
  private readonly stream = process.stdin;
  private decoder?: { write(bytes: Buffer): string };

  /** The task, followed by the input so far. */
  async joinedTo(task: string): Promise<string> {
    const enough = new AbortController();
    let timer = countDown(FIRST_SILENCE_MS, () => enough.abort());
    this.stream.once('data', () => {
      timer.cancel();
      timer = countDown(REST_MS, () => enough.abort());
    });
    const onData = (): void => {
      if (this.unsent.length > INPUT_LIMITS.textLength) enough.abort();
    };
    this.stream.on('data', (bytes: Buffer) => this.keep(bytes)).on('data', onData);
    await once(this.stream, 'end', enough).catch((error: unknown) => {
      if (!enough.signal.aborted) throw error;
    });
    timer.cancel();
    this.stream.off('data', onData);
    return this.takeAfter(task) ?? task;
  }

  /** Hands over what has come since, and whatever comes from now on. */
  follow(send: (text: string) => Promise<void>, onError: (error: unknown) => void): void {
    const flush = async (): Promise<void> => {
      const text = this.takeAfter(LATE_HEADING);
      if (text) await send(text);
    };
    let gathering: NodeJS.Timeout | undefined;
    function flushNow(): void {
      clearTimeout(gathering);
      gathering = undefined;
      flush().catch(onError);
    }
    this.stream.on('end', flushNow).on('error', onError);
    this.stream.on('data', () => {
      gathering ??= setTimeout(flushNow, GATHER_MS);
    });
    flushNow();
  }

  /** Resolves when the writer has finished. */
  async ended(): Promise<void> {
    if (!this.stream.readableEnded) await new Promise((resolve) => this.stream.on('end', resolve));
  }

  get isDelivered(): boolean {
    return this.stream.readableEnded && this.unsent === '';
  }

  private keep(bytes: Buffer): void {
    this.decoder ??= iconv().getDecoder(encodingOf(bytes));
    this.unsent += this.decoder.write(bytes);
    // No message can hold more, and an endless writer must not fill the memory.
    if (this.unsent.length > INPUT_LIMITS.textLength) this.stream.pause();
  }

  private takeAfter(heading: string): string | undefined {
    const text = this.unsent.trim() ? `${heading}\n\n${this.unsent}` : undefined;
    if (text && text.length > INPUT_LIMITS.textLength)
      throw new WrongUsage(
        `The piped input makes a message of over ${INPUT_LIMITS.textLength} characters, which is the limit. Save it as a file in the workspace, and name that file in the task.`,
      );
    this.unsent = '';
    this.stream.resume();
    return text;
  }
}
