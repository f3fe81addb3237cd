import { HIDDEN, Settings, VARIABLE } from '../../../shared/api/settings.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import type { DataFolder } from '../data/data-folder.ts';
import { log } from '../log.ts';
import type { Signals } from '../signals.ts';
import { hideAddress, revealAddresses } from './hidden-receivers.ts';
import { withValue } from './jsonc/edit.ts';
import { editJsonFile, readJsonFile } from './jsonc/file.ts';

const FILE = 'settings.json';

/** settings.json, as it was when it was last read without a fault. */
export class SettingsFile {
  /** With its variables filled in. */
  current!: Settings;
  secrets: string[] = [];
  private signals?: Signals;

  constructor(private readonly data: DataFolder) {
    this.reload();
  }

  /** Keeps in step with the other servers on the data folder. */
  follow(signals: Signals): void {
    this.signals = signals;
    signals.on('records', ({ kind = FILE }) => kind === FILE && this.tryReload());
  }

  /** A fault in the file is only logged. */
  tryReload(): void {
    try {
      this.reload();
    } catch (error) {
      log.error(error);
    }
  }

  reload(): void {
    const secrets: string[] = [];
    this.current = mapSecrets(this.read().checked, (written) => {
      const name = VARIABLE.exec(written)?.[1];
      const value = name ? (process.env[name] ?? '') : written;
      secrets.push(value);
      return value;
    });
    // One that was removed may still be in a file or an error.
    this.secrets = [...new Set([...this.secrets, ...secrets])];
  }

  /** For showing: secrets are hidden, though not the names of variables. */
  describe(): Settings {
    this.reload();
    const { checked } = this.read();
    const notify = checked.notify.map((receiver) => ({ ...receiver, url: hideAddress(receiver.url) }));
    return { ...mapSecrets(checked, (written) => (VARIABLE.test(written) ? written : HIDDEN)), notify };
  }

  /** Applies a JSON merge patch, in which null restores a default and a hidden secret stays as it is. */
  change(patch: unknown): Settings {
    const saved = this.read();
    const written = merge(saved.written, patch);
    const { notify } = parseOrRefuse(Settings, written);
    if (isObject(written) && written.notify) written.notify = revealAddresses(notify, saved.checked.notify);
    editJsonFile(this.data.file(FILE), (text) => withValue(text, written));
    this.signals?.emit('records', { kind: FILE });
    return this.describe();
  }

  private read(): { written: unknown; checked: Settings } {
    return readJsonFile(this.data.file(FILE), Settings);
  }
}

function mapSecrets(settings: Settings, change: (secret: string) => string): Settings {
  const { search, grants, notify } = settings;
  if (search?.apiKey) search.apiKey = change(search.apiKey);
  for (const { secrets } of Object.values(grants))
    for (const [name, value] of Object.entries(secrets)) secrets[name] = change(value);
  for (const receiver of notify) receiver.url = change(receiver.url);
  return settings;
}

function merge(target: unknown, patch: unknown): unknown {
  if (patch === HIDDEN) return target;
  if (!isObject(patch)) return patch;
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
