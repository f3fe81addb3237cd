// The command that runs `git init` writes to the real git directory, since there was none to keep from it.
// So that repository's history is not the user's, and its hooks and unusual settings wait.
import { formatSettings, parseSettings } from '../git/settings.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import { isUnapproved } from './judge.ts';

const CONFIG = '.git/config';

/** What `git init` and `git clone` write, and who the author is. */
const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol)',
    'extensions\\.objectformat',
    'user\\.(name|email)',
    'remote\\..+\\.(url|fetch|tagopt)',
    'branch\\..+\\.(remote|merge)',
    'submodule\\.(.+\\.)?(url|active)',
  ].join('|')})$`,
);

/** A configuration without its unusual settings. It has the same bytes if it has none. */
async function plainConfiguration(bytes: Buffer): Promise<Buffer> {
  const settings = await parseSettings(bytes.toString('latin1'));
  const harmless = new Map([...settings].filter(([key]) => HARMLESS.test(key)));
  return harmless.size === settings.size ? bytes : Buffer.from(formatSettings(harmless), 'latin1');
}

/** Approves the part of a new configuration that is ordinary, so that only the rest is shown. */
export async function approvePlainSettings(folder: GuardedFolder): Promise<void> {
  const { contents } = folder;
  const version = folder.record().waiting.get(CONFIG)?.version;
  if (!version || version.fault || isUnapproved(folder.record(), contents, { name: CONFIG, version })) return;
  const bytes = await plainConfiguration(contents.read(version)).catch(() => undefined);
  if (!bytes) return;
  folder.update(({ approved }) => {
    const plain = contents.keep({ mode: version.mode, bytes });
    if (plain.id === version.id || !approved.has(CONFIG)) approved.set(CONFIG, plain);
  });
}
