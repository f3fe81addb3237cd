// What one conversation has changed, in order: a line of JSON for each change.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { open, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import type { Path } from '../files/entries.ts';
import type { Version } from '../git/blobs.ts';

export interface Author {
  conversation: string;
  epoch: number;
}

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
  /**
   * Set where a snapshot found the change after a command, which only makes it likely that the command made it.
   * True if it may well be someone else's.
   */
  uncertain?: boolean;
}

/** Something that has no way back, as a sentence. */
interface Loss extends When {
  lost: string;
}

export type Line = Change | Loss;

export const conversationsIn = (directory: string): string[] =>
  existsSync(join(directory, 'changes')) ? readdirSync(join(directory, 'changes')) : [];

/** The logs of the conversations that share a directory. */
export class Logs {
  /** Losses that the disk would not take, by conversation. */
  private readonly unlogged = new Map<string, Line[]>();

  constructor(private readonly directory: string) {}

  async append(conversation: string, lines: readonly Line[], { durably = true } = {}): Promise<void> {
    if (lines.length === 0) return;
    const file = this.fileOf(conversation);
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

  async noteFailure({ conversation, epoch }: Author, error: unknown): Promise<void> {
    const line = { epoch, lost: `Some changes have no checkpoint: ${messageOf(error)}.` };
    await this.append(conversation, [line]).catch(() =>
      this.unlogged.set(conversation, [...(this.unlogged.get(conversation) ?? []), line]),
    );
  }

  async read(conversation: string): Promise<Line[]> {
    const file = this.fileOf(conversation);
    const texts = existsSync(file) ? (await readFile(file, 'utf8')).split('\n') : [];
    return [...texts.flatMap(lineIn), ...(this.unlogged.get(conversation) ?? [])];
  }

  async remove(conversation: string): Promise<void> {
    this.unlogged.delete(conversation);
    await rm(this.fileOf(conversation), { force: true });
  }

  private fileOf(conversation: string): string {
    return join(this.directory, 'changes', conversation);
  }
}

function lineIn(text: string): Line[] {
  try {
    return text ? [JSON.parse(text)] : [];
  } catch {
    return [];
  }
}
