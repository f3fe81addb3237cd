// What the writers share: checking the rows that a script gives, and saving the file.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { isObject } from '../../../../shared/util/is-object.ts';
import { isoDate, requireColumns, type Value } from './rows.ts';

/** What a script may give in place of a bare value. */
export interface GivenCell {
  value: Value;
  formula?: string;
  /** Takes the place of its column's format. */
  format?: string;
  bold?: boolean;
}
export type GivenRow = Record<string, Value | Date | Partial<GivenCell> | undefined>;
export type Rows = readonly GivenRow[];
/** Excel's number formats, by column. */
export type Formats = Record<string, string>;

const isValue = (value: unknown): value is Value =>
  value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);

/** Nothing if no cell can hold what was given. */
function cellOf(given: unknown, columnFormat: string | undefined): GivenCell | undefined {
  const fields = isObject(given) && !(given instanceof Date) ? given : { value: given };
  const { formula, value: own = formula ? null : undefined, format = columnFormat, bold, ...unknown } = fields;
  const value = own instanceof Date ? isoDate(own) : own;
  const areTexts = [formula, format].every((text) => text === undefined || typeof text === 'string');
  const isSound = isValue(value) && areTexts && Object.keys(unknown).length === 0;
  return isSound ? ({ value, formula, format, bold } as GivenCell) : undefined;
}

/** The columns are the keys of all rows, in the order in which they first appear. */
export function gridOf(rows: Rows, formats: Formats = {}): { columns: string[]; body: GivenCell[][] } {
  if (!Array.isArray(rows) || rows.length === 0 || rows.some((row) => typeof row !== 'object' || Array.isArray(row)))
    throw new Error(
      `Give rows as a list of objects, such as [{ Region: 'North', Units: 5 }], not ${inspect(rows, { depth: 1, maxArrayLength: 1 })}.`,
    );
  const columns = [...new Set(rows.flatMap(Object.keys))];
  requireColumns(Object.keys(formats), columns);
  const body = rows.map((row, index) =>
    columns.map((column) => {
      const given = Object.hasOwn(row, column) ? row[column] : null;
      const cell = cellOf(given, Object.hasOwn(formats, column) ? formats[column] : undefined);
      if (cell) return cell;
      throw new Error(
        `rows[${index}] has ${inspect(given)} in the column ${column}. Give a value, null for an empty cell, or { value or formula, format, bold }.`,
      );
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
