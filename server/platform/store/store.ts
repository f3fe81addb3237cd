import type { Listing, SearchHit } from '../../../shared/api/conversations.ts';
import type { Span } from '../../../shared/state/rewinds.ts';
import { type Records, StaleJournal, type Store, type StoredEntry, type StoredRecord } from '../../team/ports.ts';
import type { Append } from './database.ts';
import type { RunQuery } from './queries.ts';
import { foldCase } from './search-text.ts';
import { unsharedIfOutdated, upgradeListings } from './upgrade-listings.ts';

interface Waiter {
  append: Append;
  resolve(): void;
  reject(error: unknown): void;
}

/** The store, on SQLite or PostgreSQL. */
export class SqlStore implements Store, Records {
  private waiting: Waiter[] = [];
  private committing = false;
  private upgraded?: Promise<void>;

  /** A snapshot is of use only to the `build` of Muster that took it. */
  constructor(
    private readonly query: RunQuery,
    private readonly build: string,
  ) {}

  /** Rejects, with the cause, if the database cannot be used now. The first call also upgrades old listings. */
  async opened(): Promise<void> {
    await this.query('ready');
    this.upgraded ??= upgradeListings(this, this.query);
    await this.upgraded;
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
    return this.query('read', conversation, after, limit);
  }

  async saveSnapshot(conversation: string, snapshot: Uint8Array): Promise<void> {
    await this.query('saveSnapshot', conversation, this.build, snapshot);
  }

  loadSnapshot(conversation: string): Promise<Uint8Array | undefined> {
    return this.query('loadSnapshot', conversation, this.build);
  }

  async list(): Promise<Listing[]> {
    const listings: Listing[] = JSON.parse(await this.query('listings'));
    return listings.map(unsharedIfOutdated).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async find(conversation: string): Promise<Listing | undefined> {
    const listing = await this.query('listing', conversation);
    return listing ? unsharedIfOutdated(JSON.parse(listing)) : undefined;
  }

  async relist(from: Listing, to: Listing): Promise<void> {
    const stored = await this.query('listing', from.id);
    // `from` may not serialise to the stored text, so the time of the last event tells whether it has changed.
    if (stored && JSON.parse(stored).updatedAt === from.updatedAt)
      await this.query('relist', from.id, stored, JSON.stringify(to));
  }

  recordKinds(): Promise<string[]> {
    return this.query('recordKinds');
  }

  records(kind: string): Promise<StoredRecord[]> {
    return this.query('records', kind);
  }

  record(kind: string, id: string): Promise<StoredRecord | undefined> {
    return this.query('record', kind, id);
  }

  putRecord(kind: string, id: string, json: string, expectedVersion: number): Promise<boolean> {
    return this.query('putRecord', kind, id, json, expectedVersion);
  }

  removeRecord(kind: string, id: string): Promise<boolean> {
    return this.query('removeRecord', kind, id);
  }

  async search(text: string, among?: readonly string[], except?: Record<string, Span[]>): Promise<SearchHit[]> {
    const words = foldCase(text).match(/[^\s\0]+/g);
    if (!words) return [];
    // The index catches up in steps, so that commits go on between them.
    let from: string | undefined = '';
    while (from !== undefined) from = await this.query('indexSome', from);
    return this.query('search', words, among, except);
  }

  async delete(conversation: string): Promise<boolean> {
    while (await this.query('unindexSome', conversation));
    return this.query('delete', conversation);
  }

  async close(): Promise<void> {
    // All that was acknowledged is durable already.
    await this.query('close').catch(() => {});
  }

  /** Group commit: all that arrives during one sync of the disk shares the next. */
  private async commitWaiting(): Promise<void> {
    this.committing = true;
    while (this.waiting.length > 0) {
      const group = this.takeGroup();
      try {
        const accepted = await this.query(
          'appendAll',
          group.map(({ append }) => append),
        );
        for (const [index, { append, resolve, reject }] of group.entries())
          if (accepted[index]) resolve();
          else reject(new StaleJournal(`it no longer ends at event ${append.expectedSeq}`));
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
