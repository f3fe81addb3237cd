// Ripgrep takes a file as UTF-8 unless it is told otherwise, so files in other encodings are searched again.
import { join } from 'node:path';
import { guessEncoding } from '../../workspace/files/text/encodings.ts';
import { readStart } from '../../workspace/files/text/large-files.ts';

/** A dot matches any valid character, so these options list the files with a line that is not UTF-8. */
export const LIST_NOT_UTF8 = ['--files-with-matches', '--invert-match', '--regexp', '^.*$'];

const SAMPLE_BYTES = 1024 * 1024;
/** Few enough paths for one command line. */
const BATCH = 200;

/** Whether a pattern names a character beyond ASCII, itself or by its code or class. */
export const reachesBeyondAscii = (pattern: string): boolean => /\P{ASCII}|\\[pPuUx]/u.test(pattern);

/** Those of `names` that are in a legacy encoding, in batches that share one. */
export async function batchesByEncoding(root: string, names: string[], signal: AbortSignal) {
  const batches: { encoding: string; names: string[] }[] = [];
  for (const name of names) {
    signal.throwIfAborted();
    // A file may have gone since it was listed.
    const encoding = await readStart(join(root, name), SAMPLE_BYTES).then(guessEncoding, () => 'UTF-8');
    if (encoding === 'UTF-8') continue;
    const batch = batches.findLast((each) => each.encoding === encoding);
    if (batch && batch.names.length < BATCH) batch.names.push(name);
    else batches.push({ encoding, names: [name] });
  }
  return batches;
}
