import { explainMissing } from './missing-package.ts';

/** The first `length` units of `text`, with an ellipsis where it was cut, and never half a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** The start of `text` on one line. */
export const headline = (text: string, length: number): string =>
  clip(text.trimStart(), length).replace(/\s+/g, ' ').trimEnd();

/** An error in words. Some have only a code, such as that of a host whose several addresses all failed. */
export const messageOf = (error: unknown): string =>
  error instanceof Error ? explainMissing(error) || error.message || (Object(error).code ?? '') : String(error);
