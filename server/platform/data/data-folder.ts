import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { decodeText } from '../marked-text.ts';
import { unlock } from './lock.ts';
import { writePrivately } from './write-privately.ts';

/** Where the process that holds a data folder can be reached. */
export interface Address {
  url: string;
  /** Where people reach it, if that is through a reverse proxy. */
  publicUrl?: string;
  token: string;
  /** It belongs to a `muster run`, and ends with that. */
  passing?: boolean;
}

const ALIVE_MS = 30_000;

/** Muster's own small files in the data folder. */
export class DataFolder {
  readonly path: string;
  private alive?: NodeJS.Timeout;

  constructor(path: string) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    this.path = realpathSync(path);
  }

  file(name: string): string {
    return join(this.path, name);
  }

  /** The owner's token, made on first use. */
  token(): string {
    const firstLine = (): string =>
      this.read('token')
        ?.trim()
        .split(/[\r\n]/)[0] ?? '';
    const kept = firstLine();
    if (kept) return kept;
    // Servers that start together each add a line, and all take the first.
    appendFileSync(this.file('token'), `${nanoid(32)}\n`, { mode: 0o600 });
    const token = firstLine();
    writePrivately(this.file('token'), `${token}\n`);
    return token;
  }

  address(): Address | undefined {
    const text = this.read('server.json');
    return text ? JSON.parse(text) : undefined;
  }

  setAddress(address: Address | undefined): void {
    if (address) writePrivately(this.file('server.json'), JSON.stringify(address));
    else rmSync(this.file('server.json'), { force: true });
  }

  /** When a server last ran here. A team's events cannot tell, since a working team may be silent for a long time. */
  lastAlive(): number {
    return statSync(this.file('alive'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  /** For a store that was restored, on which the servers that ran here did not work. */
  forgetAlive(): void {
    rmSync(this.file('alive'), { force: true });
  }

  keepAlive(): void {
    // A disk that refuses this is reported by the journal.
    const touch = (): void => void writeFile(this.file('alive'), '').catch(() => {});
    touch();
    this.alive = setInterval(touch, ALIVE_MS).unref();
  }

  /** Lets another server have the folder, in this process or any other. */
  release(): void {
    clearInterval(this.alive);
    unlock(this.path);
  }

  private read(name: string): string | undefined {
    return existsSync(this.file(name)) ? decodeText(readFileSync(this.file(name))) : undefined;
  }
}
