export type Value = string | number | Uint8Array;

export interface Append {
  id: string;
  /** As JSON. */
  listing: string;
  expectedSeq: number;
  entries: [at: number, json: string][];
}

/**
 * All that differs between SQLite and PostgreSQL. In both, deleting a conversation's row deletes all that it owns.
 * When a connection breaks before the answer comes, a write is repeated, and `wasApplied` tells whether the first
 * attempt had committed.
 */
export interface Database {
  /** Runs one statement, whose parameters are `$1`, `$2` and so on. */
  rows<Row extends unknown[]>(sql: string, ...values: Value[]): Promise<Row[]>;
  /** The same, but planned for these values each time, since rare and common words need different plans. */
  searchRows: Database['rows'];
  /** Runs one statement, and says whether it changed a row. */
  change(sql: string, values: Value[], wasApplied?: () => Promise<boolean>): Promise<boolean>;
  /** Appends to several conversations in one commit. The result for each is false if its `expectedSeq` was stale. */
  appendAll(appends: Append[], wasApplied: (append: Append) => Promise<boolean>): Promise<boolean[]>;
  /** On SQLite, the statements of `work` share a commit. On PostgreSQL they do not, so that no server waits for another. */
  batch<Result>(work: () => Promise<Result>): Promise<Result>;
  /** The clause that ends an insert into `texts`, where another server may be inserting the same rows. */
  onTextConflict: string;
  /** A condition on `texts` with the parameter `$1`, by which the index finds candidates for case-folded `words`. */
  indexFilter(words: string[]): [condition: string, value: string];
  /** A condition on `texts`: they are of a few conversations, whose ids are the keys of the JSON parameter `ids`. */
  textsAmong(ids: string): string;
  /** Takes some of a conversation's texts out of the index, which is the slow part of a delete. True if more are left. */
  unindexSome(conversation: string): Promise<boolean>;
  /** Overwrites what is left of deleted rows, as far as the database allows. */
  scrub(): Promise<void>;
  /** Rejects, with the cause, if the database cannot be used now. */
  ready(): Promise<void>;
  close(): Promise<void>;
}

export function refuseNewer(format: number, newest: number): void {
  if (format > newest)
    throw new Error(
      `it has format ${format}, from a newer Muster. This one reads up to format ${newest}, so upgrade it.`,
    );
}
