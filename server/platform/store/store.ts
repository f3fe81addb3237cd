import type { Listing, SearchHit } from '../../../shared/api/conversations.ts';
import type { Span } from '../../../shared/state/rewinds.ts';
import { type Records, StaleJournal, type Store, type StoredEntry, type StoredRecord } from '../../team/ports.ts';
import type { Append } from './database.ts';
import type { Ask } from './queries.ts';
import { fold } from './search-text.ts';

interface Waiter {
  append: Append;
  resolve(): void;
  reject(error: unknown): void;
}

/** The store, on whichever database `ask` leads to. */
export class SqlStore implements Store, Records {
  private waiting: Waiter[] = [];
  private committing = false;

  /** A snapshot is of use only to the `build` of Muster that took it. */
  constructor(
    private readonly ask: Ask,
    private readonly build: string,
  ) {}

  /** Rejects, with the cause, if the database cannot be used now. */
  opened(): Promise<void> {
    return this.ask('ready');
  }

  append(listing: Listing, expectedSeq: number, entries: StoredEntry[]): Promise<void> {
    const append: Append = {
      id: listing.id,
      listing: JSON.stringify(listing),
      expectedSeq,
      entries: entries.map(({ at, json }) => [at, json]),
    };
    return new Promise((resolve, reject) => {
      this.waiting.push({ append, resolve, reject });
      if (!this.committing) void this.commitWaiting();
    });
  }

  read(conversation: string, after: number, limit: number): Promise<StoredEntry[]> {
    return this.ask('read', conversation, after, limit);
  }

  async saveSnapshot(conversation: string, snapshot: Uint8Array): Promise<void> {
    await this.ask('saveSnapshot', conversation, this.build, snapshot);
  }

  loadSnapshot(conversation: string): Promise<Uint8Array | undefined> {
    return this.ask('loadSnapshot', conversation, this.build);
  }

  async list(): Promise<Listing[]> {
    const listings: Listing[] = JSON.parse(await this.ask('listings'));
    return listings.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async find(conversation: string): Promise<Listing | undefined> {
    const listing = await this.ask('listing', conversation);
    return listing && JSON.parse(listing);
  }

  async relist(from: Listing, to: Listing): Promise<void> {
    const stored = await this.ask('listing', from.id);
    // The time of the last event tells whether it has moved on. Its text may differ from what a reader was given.
    if (stored && JSON.parse(stored).updatedAt === from.updatedAt)
      await this.ask('relist', from.id, stored, JSON.stringify(to));
  }

  recordKinds(): Promise<string[]> {
    return this.ask('recordKinds');
  }

  records(kind: string): Promise<StoredRecord[]> {
    return this.ask('records', kind);
  }

  record(kind: string, id: string): Promise<StoredRecord | undefined> {
    return this.ask('record', kind, id);
  }

  putRecord(kind: string, id: string, json: string, expectedVersion: number): Promise<boolean> {
    return this.ask('putRecord', kind, id, json, expectedVersion);
  }

  removeRecord(kind: string, id: string): Promise<boolean> {
    return this.ask('removeRecord', kind, id);
  }

  async search(query: string, among?: readonly string[], except?: Record<string, Span[]>): Promise<SearchHit[]> {
    const words = fold(query).match(/[^\s\0]+/g);
    if (!words) return [];
    // In steps, so that commits go on between them.
    for (let from: string | undefined = ''; from !== undefined; ) from = await this.ask('indexSome', from);
    return this.ask('search', words, among, except);
  }

  async delete(conversation: string): Promise<boolean> {
    while (await this.ask('shed', conversation));
    return this.ask('delete', conversation);
  }

  async close(): Promise<void> {
    // All that was acknowledged is durable already.
    await this.ask('close').catch(() => {});
  }

  /** Group commit: all that arrives during one sync of the disk shares the next. */
  private async commitWaiting(): Promise<void> {
    this.committing = true;
    while (this.waiting.length > 0) {
      const group = this.takeGroup();
      try {
        const accepted = await this.ask(
          'appendAll',
          group.map(({ append }) => append),
        );
        for (const [index, { append, resolve, reject }] of group.entries())
          accepted[index] ? resolve() : reject(new StaleJournal(`it no longer ends at event ${append.expectedSeq}`));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.committing = false;
  }

  /** One append of each conversation, since a statement can change a row only once. */
  private takeGroup(): Waiter[] {
    const group = new Map<string, Waiter>();
    this.waiting = this.waiting.filter((waiter) => {
      if (group.has(waiter.append.id)) return true;
      group.set(waiter.append.id, waiter);
      return false;
    });
    return [...group.values()];
  }
}
