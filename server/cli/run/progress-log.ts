import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { type Block, plainLines } from '../terminal/output/blocks.ts';
import { Feed } from '../terminal/output/feed.ts';

/** The transcript on a stderr that is no terminal. */
export class ProgressLog {
  private readonly feed = new Feed();

  onFrame(frame: FeedFrame): void {
    this.feed.apply(frame);
    // Frames that came together are told together, as a member's words are with the result that they became.
    queueMicrotask(() => this.flush());
  }

  print(block: Block): void {
    this.flush();
    console.error(plainLines(block).join('\n'));
  }

  close(): void {
    this.flush();
  }

  /** The answer goes to stdout. */
  private flush(): void {
    for (const block of this.feed.news()) if (!block.isAnswer) this.print(block);
  }
}
