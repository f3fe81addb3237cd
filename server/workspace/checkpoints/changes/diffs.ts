import { isUtf8 } from 'node:buffer';
import type { StructuredPatch } from 'diff';
import type { FileDiff } from '../../../../shared/api/changes.ts';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { clip } from '../../../../shared/util/text.ts';
import { redact } from '../../../platform/secrets/secrets.ts';
import { type Entry, readEntry } from '../../files/entries.ts';
import { nameOf } from '../../files/paths.ts';
import { isSensitive } from '../../files/sensitive.ts';
import { formatPatch } from '../../files/unified-diff.ts';
import { isSameVersion, MAX_STORED_BYTES, type Version, versionOf } from '../../git/blobs.ts';
import type { Step } from '../rewind/plan.ts';
import { hunksOf } from './hunks.ts';

const MAX_COMPARED_BYTES = 2 * 2 ** 20;
const MAX_DIFF_LENGTH = 200_000;

type Comparison = StructuredPatch | NonNullable<FileDiff['withheld']>;

interface View {
  secrets: readonly string[];
  /** Unchanged lines around each change. */
  context: number;
}

/** Compares a file's original with what `tree` has now. */
export async function compare(
  tree: string,
  { path, current, certain }: Step,
  loadOriginal: () => Promise<Entry | null>,
  { secrets, context }: View,
): Promise<Comparison> {
  const name = nameOf(path);
  if (isSensitive(name)) return 'sensitive';
  const original = await loadOriginal();
  const present = readEntry(tree, path, MAX_STORED_BYTES);
  // The person may be allowed to see only the team's work, and this could be someone else's.
  if (certain && !isSameVersion(current, versionOf(present)))
    throw new Refusal('conflict', `${name} changed while it was being compared. Ask again.`);

  const sides = [original?.bytes, present?.bytes];
  if (sides.some((bytes) => bytes && (bytes.includes(0) || !isUtf8(bytes)))) return 'binary';
  if (sides.some((bytes) => bytes && bytes.length > MAX_COMPARED_BYTES)) return 'too_large';
  const [before = '', after = ''] = sides.map((bytes) => bytes && redact(bytes.toString(), secrets));
  const names = [original ? `a/${name}` : '/dev/null', present ? `b/${name}` : '/dev/null'] as const;
  const hunks = await hunksOf(before, after, context);
  return { oldFileName: names[0], newFileName: names[1], oldHeader: undefined, newHeader: undefined, hunks };
}

const octalMode = (version: Version): string | null => version?.mode.toString(8) ?? null;

export function diffOf({ original, current }: Step, patch: Comparison, isWhole = false): FileDiff {
  if (typeof patch === 'string') return { diff: '', withheld: patch, cut: false };
  if (patch.hunks.length === 0)
    return { diff: '', modes: { before: octalMode(original), after: octalMode(current) }, cut: false };
  const diff = formatPatch(patch);
  if (isWhole) return { diff, cut: false };
  return { diff: clip(diff, MAX_DIFF_LENGTH), cut: diff.length > MAX_DIFF_LENGTH };
}
