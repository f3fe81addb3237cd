// What a document is to the reader, whatever its format.
import type { Image } from '../../../shared/protocol/records.ts';

/** A line with its number, which in a sheet is the row's. A row also has its cells by column, with holes. */
export type Line = [number: number, text: string, cells?: string[]];

/** Gives what stands for an embedded picture in the text. `note` describes it, and `read` unpacks it. */
export type NotePicture = (note: string, read: () => Promise<Buffer>) => string;

/** A page as an image, with all the text that it is known to show. */
export interface Picture {
  image: Image;
  text: string;
}

export interface Outline {
  /** Such as "A PDF". */
  kind: string;
  /** What its pages are called. A Word file has no fixed pages, so it counts as one page with no unit. */
  unit?: 'page' | 'slide' | 'sheet';
  count: number;
  sheets?: { name: string; hidden: boolean }[];
}

/** An open document. Pages count from 1, and none is parsed until it is asked for. */
export interface Document extends Outline {
  /** The lines of a page, from the line numbered `from`. */
  lines(page: number, from: number): AsyncIterable<Line>;
  /** The page as an image, if its text leaves out too much. `isAlone` says that no other page was asked for. */
  picture?(page: number, isAlone: boolean): Promise<Picture | undefined>;
  /** The page as it is printed, in a format that has fixed pages. */
  draw?(page: number): Promise<Picture>;
  close?(): Promise<void>;
}

/** Why a file cannot be read, in words for people. The libraries' own messages speak of the formats' insides. */
export class Unreadable extends Error {}

export const DAMAGED = 'it is damaged or incomplete. Save it again from the program that made it.';
export const LOCKED = 'it is locked with a password. Use a copy that has none.';
export const NO_DOCUMENT = 'it is a binary file, and not a PDF, Word, PowerPoint or Excel document.';
export const saveAs = (format: string, extension: string): Error =>
  new Unreadable(`it is in ${format}. Save it as ${extension} or PDF.`);

const SIGNATURES = { pdf: /^(\xef\xbb\xbf)?\s*%PDF-\d/, zip: /^PK\cC\cD/, compound: /^\xd0\xcf\cQ\xe0/ };
type Container = keyof typeof SIGNATURES;

/** Office files are ZIP archives. Those from before 2007, and those with a password, are compound files. */
export function containerOf(bytes: Buffer): Container | undefined {
  const start = bytes.toString('latin1', 0, 1024);
  return (Object.keys(SIGNATURES) as Container[]).find((name) => SIGNATURES[name].test(start));
}

/** Numbers the lines of `texts`, and gives those from `from` on. */
export const numbered = (texts: string[], from: number): Line[] =>
  texts
    .flatMap((text) => text.split('\n'))
    .map((text, index): Line => [index + 1, text])
    .slice(from - 1);
