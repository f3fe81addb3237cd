// What the owner and the agent are told of the changes that wait, and what approving or discarding them does.
import { isUtf8 } from 'node:buffer';
import { join, relative } from 'node:path';
import type { WaitingChange } from '../../../shared/api/approved.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { writePrivately } from '../../platform/data/write-privately.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { LINK } from '../files/entries.ts';
import { nameSome, toPath } from '../files/paths.ts';
import { isSensitive } from '../files/sensitive.ts';
import { unifiedDiff } from '../files/unified-diff.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import { approve } from './judge.ts';
import { put } from './put.ts';
import { kindOf } from './reach.ts';
import type { FolderRecord, Waiting } from './record.ts';
import { idOf, isExecutable, isSame, keyOf, type Version } from './versions.ts';

const MAX_SHOWN_BYTES = 2 ** 20;

export interface Pending extends Waiting {
  /** Covers both sides of the diff. */
  id: string;
  folder: GuardedFolder;
  name: string;
  before?: Version;
}

export function pendingIn(folder: GuardedFolder): Pending[] {
  const { waiting, approved } = folder.record();
  return [...waiting].map(([name, held]) => {
    const before = approved.get(name);
    const id = idOf([folder.root, name, keyOf(before), keyOf(held.version)].join('\0'));
    return { ...held, id, folder, name, before };
  });
}

const canDiscard = ({ origin, before, version, putBackAt }: Pending): boolean =>
  putBackAt !== undefined || (origin !== 'unknown' && !before?.fault && !version?.fault);

function compare(
  { folder, name, before, version: after }: Pending,
  path: string,
): Pick<WaitingChange, 'diff' | 'remark'> {
  if (after?.fault) return { remark: `It cannot be shown, because ${after.fault}.` };
  if (isSensitive(name)) return { remark: 'It is not shown, because it may hold credentials.' };
  const [old, now] = [before, after].map((version) =>
    version && !version.fault ? folder.contents.read(version) : undefined,
  );
  if ([old, now].some((bytes) => bytes && bytes.length > MAX_SHOWN_BYTES))
    return { remark: 'It is too large to show.' };
  // A shell runs a script whatever bytes are in it, so one that begins as text is shown.
  const isBinary = (bytes?: Buffer) => bytes && !isUtf8(bytes) && bytes.subarray(0, 1000).includes(0);
  const remarks = [
    after?.mode === LINK && 'It is a link to the path that is shown.',
    before?.mode === LINK && after?.mode !== LINK && 'It was a link.',
    after &&
      isExecutable(after) !== isExecutable(before) &&
      (isExecutable(after) ? 'It can be run.' : 'It can no longer be run.'),
    isBinary(now) && 'It is not text, so it is not shown.',
  ];
  const hasDiff = before?.id !== after?.id && !isBinary(now);
  return {
    diff: hasDiff ? unifiedDiff(path, isBinary(old) ? '' : old?.toString(), now?.toString() ?? '', 3) : undefined,
    remark: remarks.filter(Boolean).join(' ') || undefined,
  };
}

/** Without the diff, which takes time. */
export function summaryOf(pending: Pending, workspace: string): WaitingChange {
  const { id, folder, name, before, version, putBackAt } = pending;
  const file = join(folder.root, name);
  return {
    id,
    file,
    path: relative(workspace, file),
    kind: kindOf(folder.record().reach, name) ?? 'hook',
    change: version ? (before ? 'changed' : 'added') : 'deleted',
    isPutBack: putBackAt !== undefined,
    canDiscard: canDiscard(pending),
  };
}

export function describe(pending: Pending, workspace: string, secrets: readonly string[]): WaitingChange {
  const summary = summaryOf(pending, workspace);
  const { diff, remark } = compare(pending, summary.path);
  return { ...summary, diff: diff && redact(diff, secrets), remark };
}

/** For the agent. Nothing unless something waits `after` that did not `before`. */
export function noteOf(tree: string, before: FolderRecord[], after: FolderRecord[]): string | undefined {
  const fresh = after.flatMap(({ root, waiting }) => {
    const earlier = before.find((record) => record.root === root)?.waiting;
    return [...waiting]
      .filter(([name, { version, putBackAt }]) => {
        const held = earlier?.get(name);
        return !held || !isSame(held.version, version) || held.putBackAt !== putBackAt;
      })
      .map(([name, { putBackAt }]) => ({
        path: toPath(relative(tree, join(root, name))),
        isPutBack: Boolean(putBackAt),
      }));
  });
  const named = (isPutBack: boolean): string =>
    nameSome([...new Set(fresh.filter((one) => one.isPutBack === isPutBack).map(({ path }) => path))]);
  const [kept, putBack] = [named(false), named(true)];
  const sentences = [
    kept && `Changes to these wait for the user's approval, and Muster does not act on them until then: ${kept}.`,
    putBack &&
      `Git would run these, so they were put back, and the new text is written once the user approves it: ${putBack}.`,
  ];
  return fresh.length > 0 ? `${sentences.filter(Boolean).join(' ')} Carry on, and tell the user.` : undefined;
}

async function write(folder: GuardedFolder, versions: Parameters<typeof put>[1]): Promise<void> {
  const faults = await put(folder, versions);
  if (faults.length > 0) throw new Refusal('storage', `Some files could not be written. ${faults.join('. ')}.`);
}

/** The changes are all in `folder`. */
export async function approveAll(folder: GuardedFolder, changes: Pending[]): Promise<void> {
  const putBack = changes.filter(({ putBackAt }) => putBackAt);
  await write(
    folder,
    putBack.map(({ name, version }) => [name, version]),
  );
  folder.update((record) => {
    for (const change of changes) approve(record, folder.contents, change);
  });
}

/** What waits may hold an edit of the user's, who can save at any time. So it is first copied to `keptIn`. */
export async function discardAll(folder: GuardedFolder, changes: Pending[], keptIn: string): Promise<void> {
  const kept = changes.find((change) => !canDiscard(change));
  if (kept)
    throw new Refusal(
      'conflict',
      `Muster lacks the earlier or the present content of ${kept.name}, so it stays. Change or delete it yourself.`,
    );
  for (const { name, version } of changes)
    if (version && !version.fault && version.mode !== LINK)
      writePrivately(join(keptIn, folder.root, name), folder.contents.read(version));
  const onDisk = changes.filter(({ putBackAt }) => !putBackAt);
  await write(
    folder,
    onDisk.map(({ name, before }) => [name, before]),
  );
  folder.update(({ waiting }) => {
    for (const { name, putBackAt } of changes) if (putBackAt) waiting.delete(name);
  });
}
