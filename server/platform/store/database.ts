export type Value = string | number | Uint8Array;

export interface Append {
  id: string;
  /** As JSON. */
  listing: string;
  expectedSeq: number;
  entries: [at: number, json: string][];
}

/** Says whether the work of a statement is in the database. It is asked when a connection broke before the answer came. */
type Landed = () => Promise<boolean>;

/** All that differs between SQLite and PostgreSQL. In both, deleting a conversation's row deletes all that it owns. */
export interface Database {
  /** Runs one statement, whose parameters are `$1`, `$2` and so on. */
  rows<Row extends unknown[]>(sql: string, ...values: Value[]): Promise<Row[]>;
  /** Runs one statement, and says whether it changed a row. */
  change(sql: string, values: Value[], landed?: Landed): Promise<boolean>;
  /** One commit for all, which are of different conversations. Each is false if its `expectedSeq` was stale. */
  appendAll(appends: Append[], landed: (append: Append) => Promise<boolean>): Promise<boolean[]>;
  /** Lets the statements of `work` share a commit, where no other process could be left waiting for it. */
  together<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Ends an insert into `texts`, which another server may be making too. */
  unlessPresent: string;
  /** A condition on `texts` with the parameter `$1`, by which the index finds candidates for folded `words`. */
  narrow(words: string[]): [condition: string, value: string];
  /** Does a step of the slow part of deleting a conversation, and says whether there is more. */
  shed(conversation: string): Promise<boolean>;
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
