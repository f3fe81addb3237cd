import type { WebSocket } from 'ws';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Viewer } from '../../team/journal/feed.ts';

const AS_TEXT = { binary: false };
const due = new Set<Outbox>();
/** The viewers of one conversation are flushed in a row with the same frames, and so share one encoding. */
let latest: { frames: string[]; message: Buffer } | undefined;

function encode(frames: string[]): Buffer {
  if (latest?.frames.length !== frames.length || latest.frames.some((frame, index) => frame !== frames[index]))
    latest = { frames, message: Buffer.from(`[${frames.join(',')}]`) };
  return latest.message;
}

function flushAll(): void {
  for (const outbox of due) outbox.flush();
  due.clear();
  latest = undefined;
}

/**
 * Frames on their way to one socket. Those of one turn of the event loop leave as one message, so a token goes out at
 * once on an idle server, and a busy one makes fewer, larger writes.
 */
export class Outbox implements Viewer {
  private frames: string[] = [];

  constructor(private readonly socket: WebSocket) {}

  send(frame: string): void {
    if (this.frames.push(frame) > 1) return;
    if (due.size === 0) setImmediate(flushAll);
    due.add(this);
  }

  ready(): Promise<void> {
    return new Promise((resolve) => this.flush(() => resolve()));
  }

  drop(): void {
    this.socket.close(1013, 'Too far behind. Subscribe again with "after".');
  }

  flush(onWritten?: () => void): void {
    const { socket, frames } = this;
    this.frames = [];
    if (socket.bufferedAmount > INPUT_LIMITS.backlogBytes) this.drop();
    if (frames.length > 0 && socket.readyState === socket.OPEN) socket.send(encode(frames), AS_TEXT, onWritten);
    else onWritten?.();
  }
}
