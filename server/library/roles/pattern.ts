import { createContext, Script } from 'node:vm';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

export const REDACTED = '[redacted]';
const PATTERN_MS = 1000;

/** `\p{...}` means nothing without the Unicode flag, and that flag refuses common escapes such as `\-`. */
export const compilePattern = (pattern: string): RegExp =>
  new RegExp(pattern, /\\[pu]\{/i.test(pattern) ? 'giu' : 'gi');

let timed: { script: Script; context: { work?: () => string } } | undefined;

/** Undefined if it took too long. A pattern can take for ever on the wrong text, and only a script has a time limit. */
export function withoutMatches(text: string, pattern: string): string | undefined {
  timed ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = timed;
  context.work = () => text.replace(compilePattern(pattern), (match) => match && REDACTED);
  return unlessFails(() => script.runInContext(context, { timeout: PATTERN_MS }));
}
