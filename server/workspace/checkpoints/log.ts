// What one conversation has changed, in order: a line of JSON for each change.
import { hash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { appendFile, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { namesIn, type Path } from '../files/paths.ts';
import { syncSoon } from '../files/sync-soon.ts';
import type { Version } from '../git/blobs.ts';

export interface Author {
  conversation: string;
  epoch: number;
  /** Missing for a rewind, and for what a person does. */
  agent?: string;
}

/** It happened in `epoch`, or at any time from then up to the epoch `until`. */
interface When {
  epoch: number;
  until?: number;
}

export interface Change extends When {
  path: Path;
  /** Who made it, if that is known. */
  agent?: string;
  before: Version;
  /** Missing in the line that precedes a write. Unless the server dies, the next line for that path has it. */
  after?: Version;
  /** When the work began. */
  at: number;
  /**
   * Missing if Muster itself wrote the file. Otherwise a snapshot found the change after a command:
   * false if the command very likely made it, and true if someone else may have.
   */
  uncertain?: boolean;
}

/** A sentence about something that cannot be restored. */
interface Loss extends When {
  lost: string;
}

/** A command or an MCP tool ran, which may have done more than change files. */
interface Run extends When {
  ranCommand: true;
}

export type Line = Change | Loss | Run;

/** Earlier releases stored a `Run` as a sentence. */
const upgraded = (line: Line): Line =>
  'lost' in line && line.lost.startsWith('Whatever commands and MCP tools did')
    ? { epoch: line.epoch, ranCommand: true }
    : line;

export const changesIn = (lines: readonly Line[]): Change[] => lines.filter((line) => 'path' in line);
export const checkpointsFolderIn = (dataFolder: string): string => join(dataFolder, 'checkpoints');

/** The directory that has the checkpoints of the workspace `tree`. */
export const checkpointsOf = (dataFolder: string, tree: string): string =>
  join(checkpointsFolderIn(dataFolder), hash('sha256', tree).slice(0, 32));

export const conversationsIn = (directory: string): string[] => namesIn(join(directory, 'changes'));

/** The logs of the conversations that share a directory. */
export class Logs {
  /** Losses that could not be written to disk, by conversation. */
  private readonly unlogged = new Map<string, Line[]>();

  constructor(private readonly directory: string) {}

  /** Gives the conversation a log, so that deleting it also removes what was prepared for it. */
  create(conversation: string): void {
    mkdirSync(dirname(this.fileOf(conversation)), { recursive: true });
    appendFileSync(this.fileOf(conversation), '', { mode: 0o600 });
  }

  async append(conversation: string, lines: readonly Line[], { durably = true } = {}): Promise<void> {
    if (lines.length === 0) return;
    const file = this.fileOf(conversation);
    if (!existsSync(file)) this.create(conversation);
    // The break comes first, so that a line that a crash cut short cannot spoil the next.
    const text = lines.map((line) => `\n${JSON.stringify(line)}`).join('');
    if (durably) return appendFile(file, text, { mode: 0o600, flush: true });
    appendFileSync(file, text, { mode: 0o600 });
    syncSoon(file);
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
    const lines = texts.filter(Boolean).flatMap((text) => unlessFails(() => upgraded(JSON.parse(text))) ?? []);
    return [...lines, ...(this.unlogged.get(conversation) ?? [])];
  }

  async remove(conversation: string): Promise<void> {
    this.unlogged.delete(conversation);
    await rm(this.fileOf(conversation), { force: true });
  }

  private fileOf(conversation: string): string {
    return join(this.directory, 'changes', conversation);
  }
}
