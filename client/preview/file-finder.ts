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

class FileFinder {
  /** By mention, what waits to hear of it. */
  private readonly listeners = new Map<string, Set<() => void>>();
  /** By mention, the answer and the conversation's latest event when it was asked for. */
  private readonly answers = new Map<string, { file?: FoundFile; seq?: number }>();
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
    const seq = state?.seq;
    const due = [...this.listeners.keys()].filter((mention) => this.answers.get(mention)?.seq !== seq);
    // A long list takes several requests, and those that were never asked about go first.
    due.sort((a, b) => (this.answers.get(a)?.seq ?? 0) - (this.answers.get(b)?.seq ?? 0));
    const mentions = due.slice(0, MENTION_LIMITS.count);
    this.askIn(RECHECK_MS);
    if (mentions.length === 0 || !state || whyNotAttend(you(), state)) return;
    // Without an answer the words stay as they are, and the next event brings another try.
    const found = await readApi<FoundFile[]>(`conversations/${id}/files/find`, 'POST', { mentions }).catch(() => {});
    for (const mention of mentions) {
      const file = found ? found.find((each) => each.mention === mention) : this.fileOf(mention);
      this.answers.set(mention, { file, seq });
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
