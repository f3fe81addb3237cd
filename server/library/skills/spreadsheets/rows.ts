// Rows as scripts hold them. A misspelt column or a stray text stops the script, where JavaScript would go on with NaN.

/** Dates are ISO 8601 text, which sorts rightly and has no time zone to shift it. An empty cell is null. */
export type Value = string | number | boolean | null;
export type Row = Record<string, Value>;
/** A column's name, or a function of the row. */
type Key = string | ((row: Row) => Value);

export const ISO_DATE = /^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$/;

export const isoDate = (date: Date): string =>
  new Date(Math.round(date.getTime() / 1000) * 1000)
    .toISOString()
    .slice(0, 19)
    .replace('T00:00:00', '')
    .replace('T', ' ');

export const quoted = (values: readonly unknown[]): string => values.map((value) => JSON.stringify(value)).join(', ');

export function requireColumns(names: readonly string[], columns: readonly string[]): void {
  const unknown = names.filter((name) => !columns.includes(name));
  if (unknown.length > 0) throw new Error(`There is no column ${quoted(unknown)}. There are ${quoted(columns)}.`);
}

function valueIn(row: Row, key: Key): Value {
  const value = typeof key === 'function' ? key(row) : row[key];
  if (value === undefined) throw new Error(`${key} is undefined in ${JSON.stringify(row)}.`);
  return value;
}

export function groupBy(rows: readonly Row[], key: Key): Record<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const name = String(valueIn(row, key));
    if (!groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  return Object.fromEntries(groups);
}

/** Skips empty cells. The result has Excel's 15 digits, so that 0.1 and 0.2 make 0.3. */
export function sum(rows: readonly Row[], key: Key = (value) => value as never): number {
  let total = 0;
  for (const row of rows) {
    const value = valueIn(row, key) ?? 0;
    if (typeof value !== 'number' || !Number.isFinite(value))
      throw new Error(`Cannot add ${value}, which is not a number, in ${JSON.stringify(row)}.`);
    total += value;
  }
  return Number(total.toPrecision(15));
}
