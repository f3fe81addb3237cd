import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { ConversationService } from '../../api/conversation-service.ts';
import { Bookmark } from './bookmark.ts';
import { type Answer, Moved } from './request.ts';

/** Each attempt may replay a journal that cannot be loaded. */
const RETRY_MS = 2000;

/** Resolves when the viewer has caught up. It then follows its conversation from server to server until either is gone. */
export function follow(
  route: Answer,
  closed: AbortSignal,
  ...[conversation, viewer, after, signal, by]: Parameters<ConversationService['subscribe']>
): Promise<void> {
  const bookmark = new Bookmark(after, (frame) => viewer.send(frame));
  let live = false;
  let reported = false;
  let attempt: AbortController | undefined;
  signal.addEventListener('abort', () => attempt?.abort());

  function subscribe(onLive: () => void): Promise<unknown> {
    attempt = new AbortController();
    bookmark.rejoining = live;
    return route(
      { kind: 'subscribe', conversation, after: bookmark.seq, by },
      {
        signal: attempt.signal,
        send: (frame) => bookmark.pass(frame),
        ready: () => viewer.ready(),
        drop: () => viewer.drop(),
        caughtUp() {
          live = true;
          bookmark.rejoining = reported = false;
          onLive();
        },
      },
    ).finally(() => attempt?.abort());
  }

  async function keepSubscribed(onLive: () => void): Promise<void> {
    while (!signal.aborted) {
      if (closed.aborted) throw new Refusal('disconnected', 'Muster is shutting down.');
      try {
        await subscribe(onLive);
        return;
      } catch (error) {
        if (error instanceof Moved) continue;
        const code = error instanceof Refusal && error.code;
        if (!live || code === 'not_found' || code === 'forbidden') throw error;
        if (!reported && !signal.aborted)
          viewer.send(JSON.stringify({ type: 'problem', conversation, message: messageOf(error) }));
        reported = true;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
  return new Promise((resolve, reject) => keepSubscribed(resolve).then(resolve, reject));
}
