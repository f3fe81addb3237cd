// The ids and files that each role has had. It only grows, so servers that share the data folder need no lock.
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { log } from '../../platform/log.ts';

/** A role's file in its place. */
export interface Filed {
  id: string;
  /** The digest of the file's path. */
  source: string;
  /** Absent for a role of every workspace. */
  workspace?: string;
}

export interface Sighting extends Filed {
  key: string;
  /** Tells its workspace's folder again after a move. */
  folder?: string;
  deleted?: boolean;
}

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

function parseLine(line: string): Sighting[] {
  try {
    return line ? [JSON.parse(line)] : [];
  } catch {
    // A crash cut this line short.
    return [];
  }
}

export function openRegister(dataFolder: string) {
  const file = join(dataFolder, 'role-keys.jsonl');
  const all = (): Sighting[] => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').flatMap(parseLine) : []);

  return {
    /** The oldest first. */
    all,

    /** How each role that has not been deleted was last seen. */
    current: (): Sighting[] =>
      [...new Map(all().map((seen) => [seen.key, seen])).values()].filter((one) => !one.deleted),

    /** Two servers that meet a role at the same moment give it the same key. */
    newKey: ({ source, workspace }: Filed): string =>
      digestOf(JSON.stringify([source, workspace, all().filter((seen) => seen.source === source).length])),

    add(sighting: Sighting): void {
      try {
        // The line break comes first, to end any line that was cut short.
        appendFileSync(file, `\n${JSON.stringify(sighting)}`, { mode: 0o600 });
      } catch (error) {
        // The same key is derived next time, so a full disk need not fail an agent's turn here.
        log.error(error);
      }
    },
  };
}
