// The ways in which people write numbers and dates. Each gives the value of a text, or nothing if it does not fit.
import { isoDate } from './rows.ts';

export type Notation = (text: string) => string | number | undefined;

export const CURRENCY = /[A-Z]{0,2}\p{Sc}|\b(USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|kr)\b|zł|Kč/u;

/** Digits and signs as East Asian keyboards type them. */
const FULL_WIDTH = /[！-～]/g;

function numberWith(decimal: string, thousands: string): Notation {
  // India groups by two digits, above the last three.
  const whole = `\\d+|[1-9]\\d{0,2}(?:[${thousands}'’\\s]\\d{2,3})*[${thousands}'’\\s]\\d{3}`;
  const pattern = new RegExp(`^([-+]?)\\s?(${whole})?(?:[${decimal}](\\d+))?(e[-+]?\\d+)?\\s?(%?)$`, 'i');
  return (text) => {
    // Accountants write a negative amount in brackets, or with its sign last.
    const signed = text
      .replace(FULL_WIDTH, (character) => character.normalize('NFKC'))
      .replace(CURRENCY, '')
      .trim()
      .replace(/[−–]/, '-')
      .replace(/^\((.*)\)$|^(.*\d)-$/, '-$1$2');
    const [, sign, digits, fraction, exponent = '', percent] = pattern.exec(signed.trim()) ?? [];
    if (!digits && !fraction) return undefined;
    const number = Number(`${sign}${digits?.replace(/\D/g, '') ?? 0}.${fraction ?? 0}${exponent}`);
    return percent ? Number((number / 100).toPrecision(15)) : number;
  };
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME = /(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s?([ap]m|Z)?$/i;
/** As in Excel, a year of two digits from this one on is in the 1900s. */
const CENTURY_PIVOT = 30;

/** The year, month and day of a date, as they are written. */
function partsOf(date: string, isDayFirst: boolean): (string | number | undefined)[] {
  const yearFirst = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(date);
  if (yearFirst) return yearFirst.slice(1);
  const [, first, separator, second, year] = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/.exec(date) ?? [];
  // No country puts the month first and dots between.
  if (year) return isDayFirst || separator === '.' ? [year, second, first] : [year, first, second];
  const { groups } =
    /^(?<day>\d\d?)\.?[- ](?<month>[a-z]{3,})\.?[- ](?<year>\d{4}|\d\d)$/i.exec(date) ??
    /^(?<month>[a-z]{3,})\.? (?<day>\d\d?),? (?<year>\d{4})$/i.exec(date) ??
    {};
  return groups
    ? [groups.year, MONTHS.findIndex((name) => name.startsWith(`${groups.month}`.toLowerCase())) + 1, groups.day]
    : [];
}

const dateWith =
  (isDayFirst: boolean): Notation =>
  (text) => {
    const [written, month, day] = partsOf(text.replace(TIME, ''), isDayFirst).map(Number);
    if (written === undefined || !month || !day) return undefined;
    const year = written >= 100 ? written : written + (written < CENTURY_PIVOT ? 2000 : 1900);
    const [, hours = 0, minutes = 0, seconds = 0, half = ''] = TIME.exec(text) ?? [];
    const hour = /m/i.test(half) ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
    const date = new Date(Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds)));
    return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? isoDate(date) : undefined;
  };

/** By the option of `readTable` that chooses between them, and its values. */
export const NOTATIONS: Record<'decimal' | 'dates', Record<string, Notation>> = {
  decimal: { '.': numberWith('.', ','), ',': numberWith(',', '.') },
  dates: { dmy: dateWith(true), mdy: dateWith(false) },
};
