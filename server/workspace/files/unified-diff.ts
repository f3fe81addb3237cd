import type { StructuredPatch } from 'diff';
import { lazyPackage } from '../../platform/lazy-package.ts';

export const jsdiff = lazyPackage<typeof import('diff')>('diff');
export const formatPatch = (patch: StructuredPatch): string => jsdiff().formatPatch(patch, jsdiff().FILE_HEADERS_ONLY);

const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

/** With no `before`, the file is new. A comparison that takes too long is given as a change of every line. */
export function unifiedDiff(name: string, before: string | undefined, after: string, context: number): string {
  const [oldFileName, newFileName] = [before === undefined ? '/dev/null' : `a/${name}`, `b/${name}`];
  const options = { context, timeout: 200 };
  const patch = jsdiff().structuredPatch(oldFileName, newFileName, before ?? '', after, undefined, undefined, options);
  if (patch) return formatPatch(patch);
  const [old, now] = [linesOf(before ?? ''), linesOf(after)];
  const lines = [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)];
  const hunks = [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: now.length, lines }];
  return formatPatch({ oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks });
}
