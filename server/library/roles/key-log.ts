// The ids and files that each role has had. It only grows, so servers that share the data folder need no lock.
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { log } from '../../platform/log.ts';

/** A role's id and file, and where the role applies. */
export interface RoleFile {
  id: string;
  /** The digest of the file's path. */
  source: string;
  /** Absent for a role of every workspace. */
  workspace?: string;
}

export interface KeyEntry extends RoleFile {
  key: string;
  /** Identifies its workspace's folder even after that has moved. */
  folder?: string;
  deleted?: boolean;
}

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

/** Nothing for a blank line, or one that a crash cut short. */
const parseLine = (line: string): KeyEntry[] => (line ? (unlessFails(() => [JSON.parse(line)]) ?? []) : []);

export function openKeyLog(dataFolder: string) {
  const file = join(dataFolder, 'role-keys.jsonl');
  const all = (): KeyEntry[] => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').flatMap(parseLine) : []);

  return {
    /** The oldest first. */
    all,

    /** The latest entry of each role that has not been deleted. */
    current: (): KeyEntry[] =>
      [...new Map(all().map((entry) => [entry.key, entry])).values()].filter((one) => !one.deleted),

    /** Two servers that meet a role at the same moment give it the same key. */
    newKey: ({ source, workspace }: RoleFile): string =>
      digestOf(JSON.stringify([source, workspace, all().filter((entry) => entry.source === source).length])),

    add(entry: KeyEntry): void {
      try {
        // The line break comes first, to end any line that was cut short.
        appendFileSync(file, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
      } catch (error) {
        // The same key is derived next time, so a full disk need not fail an agent's turn here.
        log.error(error);
      }
    },
  };
}
