import { headline } from '../../shared/util/text.ts';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatTime = (at: number): string => clock.format(at);

export const formatMoment = (at: number): string => calendar.format(at);

export const formatSize = (bytes: number): string =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Without Markdown's commonest marks, for where it is shown as a line or two of plain text. */
export const unmarked = (text: string): string => text.replace(/\*\*|`+/g, '');

/** A question as one plain paragraph. Two questions may differ only in their last words, so little is cut. */
export const gistOf = (text: string): string => unmarked(headline(text, 1000));
