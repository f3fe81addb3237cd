// What one conversation has changed, in order: a line of JSON for each change.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Version } from './blobs.ts';
import type { Path } from './entries.ts';

/** It happened in `epoch`, or at any time from then up to the epoch `until`. */
interface When {
  epoch: number;
  until?: number;
}

export interface Change extends When {
  path: Path;
  before: Version;
  /** Missing where a write is announced. Unless the server dies in it, the next line for that path completes it. */
  after?: Version;
  /** When the work began. */
  at: number;
  /** It may be someone else's. */
  uncertain?: boolean;
}

/** Something that has no way back, as a sentence. */
interface Loss extends When {
  lost: string;
}

export type Line = Change | Loss;

export const logFile = (directory: string, conversation: string): string => join(directory, 'changes', conversation);

export const conversationsIn = (directory: string): string[] =>
  existsSync(join(directory, 'changes')) ? readdirSync(join(directory, 'changes')) : [];

export async function appendLines(file: string, lines: readonly Line[], { durably = true } = {}): Promise<void> {
  if (lines.length === 0) return;
  mkdirSync(dirname(file), { recursive: true });
  const handle = await open(file, 'a', 0o600);
  try {
    // The break comes first, so that a line that a crash cut short cannot spoil the next.
    await handle.writeFile(lines.map((line) => `\n${JSON.stringify(line)}`).join(''));
    if (durably) await handle.datasync();
  } finally {
    await handle.close();
  }
}

export async function readLines(file: string): Promise<Line[]> {
  if (!existsSync(file)) return [];
  return (await readFile(file, 'utf8')).split('\n').flatMap((text) => {
    try {
      return text ? [JSON.parse(text)] : [];
    } catch {
      return [];
    }
  });
}
