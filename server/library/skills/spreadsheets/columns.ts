// Turns the text of columns into numbers and dates. A column has one notation, so one clear cell settles the rest.
import { CURRENCY, NOTATIONS } from './notations.ts';
import { quoted, type Value } from './rows.ts';

export interface Column {
  name: string;
  values: Value[];
}

type Option = keyof typeof NOTATIONS;
export type Choices = Partial<Record<Option, string>>;

const MISSING = /^(n\/?a|#n\/a|n\.a\.|nan|null|none|[-–—])$/i;
/** A leading zero, a telephone number, or more digits than a number holds. */
const CODE = /^(0\d+|\+[\d ]{8,}|\d{16,})$/;

/** The notations that fit most of a column's text. None if it is a column of text. */
function candidatesFor({ values }: Column, option: Option): string[] {
  const filled = values.filter((value) => value !== null && !MISSING.test(String(value)));
  const texts = filled.filter((value) => typeof value === 'string');
  const currencies = new Set(texts.flatMap((text) => CURRENCY.exec(text)?.[0] ?? []));
  if (option === 'decimal' && (currencies.size > 1 || texts.some((text) => CODE.test(text)))) return [];
  // A workbook's own numbers count as fitting.
  const numbers = option === 'decimal' ? filled.filter((value) => typeof value === 'number').length : 0;
  const fits = Object.entries(NOTATIONS[option]).map(([name, parse]) => ({
    name,
    count: numbers + texts.filter((text) => parse(text) !== undefined).length,
  }));
  const most = Math.max(...fits.map(({ count }) => count));
  return most > filled.length / 2 ? fits.filter(({ count }) => count === most).map(({ name }) => name) : [];
}

/** Changes the columns in place. `usual` is the notation to assume when nothing in the file tells. */
function convert(columns: readonly Column[], option: Option, given: string | undefined, usual?: string): void {
  const notations = NOTATIONS[option];
  const names = Object.keys(notations);
  const advice = `Pass ${names.map((name) => `{ ${option}: '${name}' }`).join(' or ')}`;
  if (given !== undefined && !names.includes(given)) throw new Error(`${advice}, not ${quoted([given])}.`);
  const candidates = columns.map((column) => candidatesFor(column, option));
  const clear = new Set(candidates.filter(({ length }) => length === 1).flat());
  const ofFile = given ?? (clear.size === 1 ? [...clear][0] : usual);

  for (const [index, column] of columns.entries()) {
    const [first, second] = (candidates[index] ?? []).map((name) => notations[name]);
    if (!first) continue;
    const unclear =
      second && column.values.find((value) => typeof value === 'string' && first(value) !== second(value));
    if (unclear && !ofFile)
      throw new Error(`${quoted([unclear])} in the column ${column.name} can be read in two ways. ${advice}.`);
    const parse = (unclear && notations[`${ofFile}`]) || first;
    column.values = column.values.map((value) => {
      if (typeof value !== 'string') return value;
      return MISSING.test(value) ? null : (parse(value) ?? value);
    });
  }
}

export function convertColumns(columns: readonly Column[], { decimal, dates }: Choices, delimiter?: string): void {
  // Where the comma is the decimal mark, programs do not also put it between cells.
  convert(columns, 'decimal', decimal, delimiter === ',' ? '.' : undefined);
  convert(columns, 'dates', dates);
}
