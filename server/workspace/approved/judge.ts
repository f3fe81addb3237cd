// Decides, for each guarded file that differs from its approved content, whether that takes effect or waits.
import type { ContentKind } from '../../../shared/api/approved.ts';
import { parentsOf } from '../files/entries.ts';
import { kindOf } from './reach.ts';
import type { FolderRecord } from './record.ts';
import type { Scan } from './scan.ts';
import { isPassedOver } from './sources.ts';
import { type Contents, isSame, type Version } from './versions.ts';

/** Whether a command could have changed a file since the last look. */
export type Exposure = (name: string, kind: ContentKind) => boolean;

/** A file's new version, or its deletion. */
export interface Change {
  name: string;
  version?: Version;
}

export const isUnapproved = ({ unapproved }: FolderRecord, contents: Contents, { name, version }: Change): boolean =>
  contents.blobIds(version).some((blob) => unapproved.has(`${blob} ${name}`));

function accept({ approved }: FolderRecord, { name, version }: Change): void {
  if (version) approved.set(name, version);
  else approved.delete(name);
}

export function approve(record: FolderRecord, contents: Contents, change: Change): void {
  accept(record, change);
  record.waiting.delete(change.name);
  for (const blob of contents.blobIds(change.version)) record.unapproved.delete(`${blob} ${change.name}`);
}

/** Whether the last scan would have found this file. A new link can bring one of the user's into reach. */
function wasLookedAt({ reach, approved }: FolderRecord, name: string): boolean {
  if (approved.has(name) || /^\.git(\/|$)/.test(name)) return true;
  const kind = kindOf(reach, name);
  const wasLeftOut = (path: string) =>
    approved.get(path)?.fault || (kind && isPassedOver(path, kind) && !reach.tops.has(path));
  return kind !== undefined && ![...parentsOf(name), name].some(wasLeftOut);
}

/** Brings `record` up to date with `scan`. */
export function judge(record: FolderRecord, { found, reach }: Scan, contents: Contents, isExposed: Exposure): void {
  const { approved, waiting } = record;

  function judgeOne(name: string): void {
    const [version, held, kind] = [found.get(name)?.version, waiting.get(name), kindOf(reach, name)];
    const isAsHeld = held && isSame(held.version, version);
    if (kind && !isSame(approved.get(name), version)) {
      if (isAsHeld) return;
      const byCommand = isExposed(name, kind);
      // An edit on top of what waits still holds the team's text.
      const isOnTop = held?.version && !held.putBackAt;
      if (byCommand || (version && (isOnTop || isUnapproved(record, contents, { name, version })))) {
        const isKnown = held ? held.origin !== 'unknown' : wasLookedAt(record, name);
        waiting.set(name, { version, origin: !isKnown ? 'unknown' : byCommand ? 'command' : 'user' });
        return;
      }
    }
    accept(record, { name, version });
    if (!held?.putBackAt || (kind && isAsHeld)) waiting.delete(name);
  }

  new Set([...found.keys(), ...approved.keys(), ...waiting.keys()]).forEach(judgeOne);
  record.reach = reach;
}
