// The secrets that were revoked, by their SHA-256. They are kept apart from the store, so that a restored backup brings
// none back. Each is a file of its own, so that copying an older data folder over this one loses none either.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { log } from '../log.ts';
import { explain } from '../system-errors.ts';
import { writePrivately } from './write-privately.ts';

const fileOf = (dataFolder: string, digest: string): string => join(dataFolder, 'revoked', digest);

export const wasRevoked = (dataFolder: string, digest: string): boolean => existsSync(fileOf(dataFolder, digest));

/** The store has already dropped the secret, so a failure here must not pass for a revocation that failed. */
export function noteRevoked(dataFolder: string, digest: string): void {
  try {
    writePrivately(fileOf(dataFolder, digest), '');
  } catch (error) {
    log.error(`A secret was revoked, but an older backup would bring it back. ${explain(error)}`);
  }
}
