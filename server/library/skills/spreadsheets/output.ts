// What the writers share: checking the rows that a script gives, and saving the file.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { isoDate, requireColumns, type Value } from './rows.ts';

export interface Formula {
  formula: string;
}
export type Rows = readonly Record<string, Value | Date | Formula | undefined>[];
/** Excel's number formats, by column. */
export type Formats = Record<string, string>;

export const isFormula = (cell: unknown): cell is Formula => typeof (cell as Formula | null)?.formula === 'string';

/** The columns are the keys of all rows, in the order in which they first appear. */
export function gridOf(rows: Rows, formats: Formats = {}): { columns: string[]; body: (Value | Formula)[][] } {
  if (!Array.isArray(rows) || rows.length === 0 || rows.some((row) => typeof row !== 'object' || Array.isArray(row)))
    throw new Error(
      `Give rows as a list of objects, such as [{ Region: 'North', Units: 5 }], not ${inspect(rows, { depth: 1, maxArrayLength: 1 })}.`,
    );
  const columns = [...new Set(rows.flatMap(Object.keys))];
  requireColumns(Object.keys(formats), columns);
  const body = rows.map((row, index) =>
    columns.map((column) => {
      const cell = Object.hasOwn(row, column) ? row[column] : null;
      if (cell instanceof Date) return isoDate(cell);
      if (cell === null || ['string', 'boolean'].includes(typeof cell) || Number.isFinite(cell) || isFormula(cell))
        return cell as Value | Formula;
      throw new Error(`rows[${index}] has ${inspect(cell)} in the column ${column}. For an empty cell, give null.`);
    }),
  );
  return { columns, body };
}

export function save(path: string, extension: string, content: string | Uint8Array): void {
  if (!String(path).endsWith(extension)) throw new Error(`Give a path first, such as outputs/NAME${extension}.`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  console.log(`Wrote ${path}`);
}
