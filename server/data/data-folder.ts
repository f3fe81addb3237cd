import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { nanoid } from 'nanoid';

/** Where the process that holds a data folder can be reached. */
export interface Address {
  url: string;
  token: string;
  /** It belongs to a `muster run`, and ends with that. */
  passing?: boolean;
}

const ALIVE_MS = 30_000;

/** Muster's own small files in the data folder. */
export class DataFolder {
  readonly path: string;

  constructor(path: string) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    this.path = realpathSync(path);
  }

  file(name: string): string {
    return join(this.path, name);
  }

  /** The owner's token, made on first use. */
  token(): string {
    const kept = this.read('token')?.trim();
    if (kept) return kept;
    const token = nanoid(32);
    this.write('token', `${token}\n`);
    return token;
  }

  address(): Address | undefined {
    const text = this.read('server.json');
    return text ? JSON.parse(text) : undefined;
  }

  setAddress(address: Address | undefined): void {
    if (address) this.write('server.json', JSON.stringify(address));
    else rmSync(this.file('server.json'), { force: true });
  }

  /** When a server last ran here. A team may rightly be silent for long, so its own events cannot tell. */
  lastAlive(): number {
    return statSync(this.file('alive'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  keepAlive(): void {
    // A disk that refuses this is reported by the journal.
    const touch = (): void => void writeFile(this.file('alive'), '').catch(() => {});
    touch();
    setInterval(touch, ALIVE_MS).unref();
  }

  read(name: string): string | undefined {
    return existsSync(this.file(name)) ? new TextDecoder().decode(readFileSync(this.file(name))) : undefined;
  }

  /** Atomic, and readable by the owner alone. */
  write(name: string, text: string): void {
    writeFileSync(this.file(`${name}.new`), text, { mode: 0o600, flush: true });
    renameSync(this.file(`${name}.new`), this.file(name));
  }
}
