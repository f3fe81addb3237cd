// The contents of guarded files, kept in the data folder under their digests.
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, LINK } from '../files/entries.ts';
import { namesIn } from '../files/paths.ts';

/** A file or a link at one moment. Where a version is optional, none means that there is no file. */
export interface Version {
  id: string;
  /** A file's permissions, or `LINK`. */
  mode: number;
  /** Why its content could not be kept. */
  fault?: string;
}

/** Stands for a deletion where a blob's id would. */
export const NO_BLOB = 'none';

export const idOf = (bytes: Buffer | string): string => hash('sha256', bytes);

export const isExecutable = (version?: Version): boolean => ((version?.mode ?? 0) & 0o111) !== 0;

/** Of a file's permissions, only whether it can be run matters. */
export const keyOf = (version?: Version): string =>
  version ? `${version.mode === LINK ? 'link' : isExecutable(version)} ${version.id}` : 'none';

export const isSame = (a?: Version, b?: Version): boolean => keyOf(a) === keyOf(b);

export type Contents = ReturnType<typeof contentsIn>;

export function contentsIn(folder: string) {
  function read({ id, fault }: Version): Buffer {
    if (fault) throw new Error(fault);
    return readFileSync(join(folder, id));
  }

  return {
    read,

    keep({ bytes, mode }: Entry): Version {
      const id = idOf(bytes);
      const file = join(folder, id);
      if (statSync(file, { throwIfNoEntry: false })?.size !== bytes.length) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(`${file}.new`, bytes, { mode: 0o600 });
        renameSync(`${file}.new`, file);
      }
      return { id, mode };
    },

    /** The ids that git could have for it. It may store text with other line endings than it checks out. */
    blobIds(version: Version | undefined): string[] {
      if (!version || version.fault) return [version?.id ?? NO_BLOB];
      const text = read(version).toString('latin1');
      return [...new Set([text, text.replaceAll('\r\n', '\n')])]
        .map((form) => Buffer.from(`blob ${form.length}\0${form}`, 'latin1'))
        .flatMap((blob) => [hash('sha1', blob), hash('sha256', blob)]);
    },

    keepOnly(versions: (Version | undefined)[]): void {
      const wanted = new Set(versions.map((version) => version?.id));
      for (const id of namesIn(folder)) if (!wanted.has(id)) rmSync(join(folder, id), { force: true });
    },
  };
}
