import type { Channel } from '../../../shared/protocol/frames.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { type CallFragment, collectCalls } from './calls.ts';
import { StreamRedactor } from './redactor.ts';
import { ThinkTags } from './think-tags.ts';

/** What a model has generated. Adapters add to it, and each flush makes one delta for each channel. */
export class Output {
  text = '';
  reasoning = '';
  readonly calls = collectCalls();
  usage?: Usage;
  /** Set once the provider has said that the reply is complete. */
  stopReason?: string;
  /** No more events will come. */
  sawLastEvent = false;
  private tool = '';
  private flushed = false;
  private readonly tags: ThinkTags;
  private readonly redactors: Partial<Record<Channel, StreamRedactor>> = {};

  constructor(
    startsInThought: boolean,
    private readonly secrets: readonly string[],
    private readonly onDelta: (channel: Channel, text: string) => void,
  ) {
    this.tags = new ThinkTags(startsInThought);
  }

  get began(): boolean {
    return this.flushed || Boolean(this.text || this.reasoning || this.tool);
  }

  addCall(fragment: CallFragment): void {
    this.tool += this.calls.add(fragment);
  }

  flush(last = false): void {
    this.flushed = this.began;
    if (!this.tags.passed) {
      const [thought, text] = this.tags.split(this.text, last);
      this.reasoning += thought;
      this.text = text;
    }
    if (this.reasoning || last) this.emit('reasoning', this.reasoning, last);
    if (this.text || last) this.emit('text', this.text, last);
    if (this.tool || last) this.emit('tool', this.tool, last);
    this.reasoning = this.text = this.tool = '';
  }

  /** Lets out whatever was held back as the possible start of a tag or a secret. */
  end(): void {
    this.flush(true);
  }

  private emit(channel: Channel, text: string, last: boolean): void {
    if (text) this.redactors[channel] ??= new StreamRedactor(this.secrets);
    const safe = this.redactors[channel]?.next(text, last);
    if (safe) this.onDelta(channel, safe);
  }
}
