import { Worker } from 'node:worker_threads';
import type { Listing, SearchHit } from '../../shared/api.ts';
import type { Records, Store, StoredEntry, StoredRecord } from '../team/ports.ts';
import type { Append, Queries } from './sqlite-database.ts';

interface Waiter<Result> {
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** SQLite on a worker thread, so that a slow disk never holds up the relay of tokens. */
export class SqliteStore implements Store, Records {
  private readonly worker: Worker;
  private readonly asked: Waiter<never>[] = [];
  private waiting: (Waiter<void> & { append: Append })[] = [];
  private committing = false;
  private fault?: Error;

  /** A snapshot is of use only to the `build` of Muster that took it. */
  constructor(
    file: string,
    workerScript: string,
    private readonly build: string,
  ) {
    // The thread keeps nothing, and a heap that is left to grow would only hold garbage and its statements' native memory.
    this.worker = new Worker(workerScript, { workerData: file, resourceLimits: { maxYoungGenerationSizeMb: 2 } });
    this.worker.on('message', ({ result, error }: { result: never; error?: string }) => {
      const waiter = this.asked.shift();
      if (error === undefined) waiter?.resolve(result);
      else waiter?.reject(new Error(error));
    });
    this.worker.on('error', (error: Error) => {
      this.fault = new Error(`The database ${file} cannot be used: ${error.message}`);
      for (const waiter of this.asked.splice(0)) waiter.reject(this.fault);
    });
  }

  /** Rejects, with the cause, if the database cannot be used. */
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

  saveSnapshot(conversation: string, snapshot: Uint8Array): Promise<void> {
    return this.ask('saveSnapshot', conversation, this.build, snapshot);
  }

  loadSnapshot(conversation: string): Promise<Uint8Array | undefined> {
    return this.ask('loadSnapshot', conversation, this.build);
  }

  list(): Promise<Listing[]> {
    return this.ask('list');
  }

  find(conversation: string): Promise<Listing | undefined> {
    return this.ask('find', conversation);
  }

  records(kind: string): Promise<StoredRecord[]> {
    return this.ask('records', kind);
  }

  putRecord(kind: string, id: string, json: string, expectedVersion: number): Promise<boolean> {
    return this.ask('putRecord', kind, id, json, expectedVersion);
  }

  removeRecord(kind: string, id: string): Promise<boolean> {
    return this.ask('removeRecord', kind, id);
  }

  async search(query: string): Promise<SearchHit[]> {
    const words = query.match(/[^\s\0]+/g);
    if (!words) return [];
    // In steps, so that commits go on between them.
    while (await this.ask('indexSome'));
    return this.ask('search', words);
  }

  async delete(conversation: string): Promise<boolean> {
    while (await this.ask('unindexSome', conversation));
    return this.ask('delete', conversation);
  }

  async close(): Promise<void> {
    // The checkpoint is a courtesy: the log is as durable as the database.
    await this.ask('close').catch(() => {});
    this.fault = new Error('The store is closed.');
    await this.worker.terminate();
  }

  /** Group commit: all that arrives during one sync of the disk shares the next. */
  private async commitWaiting(): Promise<void> {
    this.committing = true;
    while (this.waiting.length > 0) {
      const group = this.waiting;
      this.waiting = [];
      try {
        const accepted = await this.ask(
          'appendAll',
          group.map(({ append }) => append),
        );
        for (const [index, { append, resolve, reject }] of group.entries())
          accepted[index] ? resolve() : reject(new Error(`it no longer ends at event ${append.expectedSeq}`));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.committing = false;
  }

  private ask<Name extends keyof Queries>(
    name: Name,
    ...args: Parameters<Queries[Name]>
  ): Promise<ReturnType<Queries[Name]>> {
    if (this.fault) return Promise.reject(this.fault);
    this.worker.postMessage([name, ...args]);
    return new Promise((resolve, reject) => this.asked.push({ resolve, reject }));
  }
}
