// A workbook's values and rows as text.
import { format, getFormatInfo } from 'numfmt';
import { columnName } from '../../../../shared/util/column-name.ts';
import type { Line } from '../document.ts';
import { asCell } from './drawings.ts';

/** After more empty cells than this, the next cell is named by its column. */
const MAX_GAP = 8;
const DAYS_FROM_1900_TO_1904 = 1462;
/** Codes, such as postcodes, have their leading zeros only in the format. */
export const CODE_FORMAT = /^00[0\\ -]*$/;

/** The column of a reference such as C7, from 0. */
export const columnOf = (reference: string): number =>
  [...reference.replace(/[^A-Z]/g, '')].reduce((index, letter) => index * 26 + letter.charCodeAt(0) - 64, 0) - 1;

/** Excel itself keeps 15 digits, so 0.1 + 0.2 is 0.3. */
export const plainNumber = (value: number): string => String(Number(value.toPrecision(15)));

/** Sums of binary fractions are off by less than this share, as 5926.25999999998 is. */
const NOISE = 1e-13;

/** A number with the decimals that its cell shows, then in braces with all of them if that hides some. */
function rounded(value: number, decimals: number, unit: string): string {
  const shown = format(decimals > 0 ? `0.${'0'.repeat(decimals)}` : '0', value);
  const isExact = Math.abs(Number(shown) - value) <= Math.abs(value) * NOISE;
  return isExact ? shown + unit : `${shown}${unit} {${plainNumber(value)}${unit}}`;
}

/** How to show numbers that have a format. Numbers have no separators, and dates are ISO 8601, in every locale. */
export function numberFormatter(pattern: string, is1904: boolean): (value: number) => string {
  const { type, isDate, isPercent, maxDecimals, scale } = getFormatInfo(pattern);
  const formatted = (as: string, value: number): string => format(as, value, { throws: false }).trim();
  if (isPercent) return (value) => rounded(value * 100, maxDecimals, '%');
  if (/\[(h+|m+|s+)\]/i.test(pattern)) return (value) => formatted('[h]:mm:ss', value);
  if (isDate) {
    return (value) => {
      if (value < 0) return plainNumber(value);
      if (type === 'time' && value < 1) return formatted('hh:mm:ss', value);
      const day = value + (is1904 ? DAYS_FROM_1900_TO_1904 : 0);
      return formatted(Number.isInteger(value) ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss', day);
    };
  }
  if (CODE_FORMAT.test(pattern))
    return (value) => (Number.isInteger(value) ? formatted(pattern, value) : plainNumber(value));
  const currency = /[A-Z]*\p{Sc}|\b[A-Z]{3}\b/u.exec(formatted(pattern, 1))?.[0];
  const unit = currency ? ` ${currency}` : '';
  const hasFixedDecimals = ['number', 'grouped', 'currency'].includes(type) && scale === 1;
  return (value) => (hasFixedDecimals ? rounded(value, maxDecimals, unit) : plainNumber(value) + unit);
}

/** hucre gives a time of day or a duration as a moment shortly after Excel's day 0. */
export function textOfDate(date: Date): string {
  const days = (date.getTime() - Date.UTC(1899, 11, 31)) / 86_400_000;
  if (days >= 0 && days < 60) return numberFormatter('[h]:mm:ss', false)(days);
  return date.toISOString().slice(0, 19).replace('T00:00:00', '').replace('T', ' ');
}

/** Nothing if every cell is empty. `cells` may have holes. */
export function rowLine(number: number, cells: string[], isHidden = false): Line | undefined {
  let text = '';
  let next = 0;
  cells.forEach((cell, column) => {
    if (!cell) return;
    const gap = column - next;
    text += `${gap > MAX_GAP ? ` | ${columnName(column)}: ` : `${' |'.repeat(gap)} | `}${asCell(cell)}`;
    next = column + 1;
  });
  return text ? [number, `${number}${isHidden ? ' (hidden)' : ''}${text}`, cells] : undefined;
}

/** What follows a sheet's rows, numbered on from the last of them. */
export function closingLines(lastRow: number, merged: string[], notes: string[], from: number): Line[] {
  const lines = [...(merged.length > 0 ? [`[Merged cells: ${merged.join(', ')}]`] : []), ...notes];
  return lines.map((text, index): Line => [lastRow + 1 + index, text]).filter(([number]) => number >= from);
}
