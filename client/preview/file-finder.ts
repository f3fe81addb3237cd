// Asks the server which of the words on screen are files, so that only those become links.
import { use, useCallback, useSyncExternalStore } from 'react';
import type { FoundFile } from '../../shared/api/files.ts';
import { MENTION_LIMITS } from '../../shared/protocol/limits.ts';
import { whyNotAttend } from '../../shared/protocol/rights.ts';
import { ConversationContext } from '../conversation/context.ts';
import type { LiveConversation } from '../conversation/live-conversation.ts';
import { you } from '../people/you.ts';
import { readApi } from '../session/api.ts';

/** Mentions that appear within this time are asked about together. */
const GATHER_MS = 100;
/** A file is often named before it is written, so all are asked about again once something has happened. */
const RECHECK_MS = 2000;
/** That goes on for so long after the last event, since the server's list of files may be a moment behind. */
const SETTLE_MS = 4000;

class FileFinder {
  /** By mention, what waits to hear of it. */
  private readonly listeners = new Map<string, Set<() => void>>();
  /** By mention, the latest answer. */
  private readonly answers = new Map<string, { file?: FoundFile; askedAt: number }>();
  private latest: { seq?: number; noticedAt: number } = { noticedAt: 0 };
  private timer?: ReturnType<typeof setTimeout>;
  private isGathering = false;

  constructor(private readonly live: LiveConversation) {}

  fileOf(mention: string): FoundFile | undefined {
    return this.answers.get(mention)?.file;
  }

  listen(mention: string, listener: () => void): () => void {
    const listeners = this.listeners.get(mention) ?? new Set();
    this.listeners.set(mention, listeners.add(listener));
    if (!this.isGathering && (!this.timer || !this.answers.has(mention))) this.askIn(GATHER_MS);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) this.listeners.delete(mention);
    };
  }

  private askIn(ms: number): void {
    clearTimeout(this.timer);
    this.isGathering = ms === GATHER_MS;
    this.timer = this.listeners.size > 0 ? setTimeout(() => this.ask(), ms) : undefined;
  }

  private async ask(): Promise<void> {
    const { id, state } = this.live;
    const now = performance.now();
    if (state?.seq !== this.latest.seq) this.latest = { seq: state?.seq, noticedAt: now };
    const askedAt = (mention: string): number => this.answers.get(mention)?.askedAt ?? -RECHECK_MS;
    // A long list takes several requests, and those that have waited longest go first.
    const mentions = [...this.listeners.keys()]
      .filter((mention) => askedAt(mention) <= Math.min(now - RECHECK_MS, this.latest.noticedAt + SETTLE_MS))
      .sort((a, b) => askedAt(a) - askedAt(b))
      .slice(0, MENTION_LIMITS.count);
    this.askIn(RECHECK_MS);
    if (mentions.length === 0 || !state || whyNotAttend(you(), state)) return;
    // Without an answer the words stay as they are, and the next event brings another try.
    const found = await readApi<FoundFile[]>(`conversations/${id}/files/find`, 'POST', { mentions }).catch(() => {});
    for (const mention of mentions) {
      const file = found ? found.find((each) => each.mention === mention) : this.fileOf(mention);
      this.answers.set(mention, { file, askedAt: now });
      for (const listener of this.listeners.get(mention) ?? []) listener();
    }
  }
}

const finders = new WeakMap<LiveConversation, FileFinder>();

function finderOf(live: LiveConversation): FileFinder {
  const finder = finders.get(live) ?? new FileFinder(live);
  finders.set(live, finder);
  return finder;
}

/** The file of the open conversation that `mention` means. Nothing outside a conversation, or if you may not open it. */
export function useFoundFile(mention: string): FoundFile | undefined {
  const live: LiveConversation | undefined = use(ConversationContext);
  const finder = live && mention ? finderOf(live) : undefined;
  const listen = useCallback(
    (listener: () => void) => finder?.listen(mention, listener) ?? (() => {}),
    [finder, mention],
  );
  return useSyncExternalStore(listen, () => finder?.fileOf(mention));
}
