// One side of a mirror: the user's git directory, or the sandbox's copy of it. A command may have planted links, hooks
// or settings in the copy, and may even have made the "user's" one. So git runs on either only in a jail that holds
// nothing else, and files are read and written without following links.
import { existsSync, readdirSync, realpathSync, rmdirSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { program } from '../../platform/processes/programs.ts';
import { FIRST_DESCRIPTOR } from '../../platform/processes/start.ts';
import { holdFolder } from '../files/disk.ts';
import { type Entry, readEntry, statEntry, writeEntry } from '../files/entries.ts';
import { bytesOf, locate, nameOf, type Path, toPath, tryLstat } from '../files/paths.ts';
import { asOptions, type GitOptions, gitProgram, type Jail, MUSTERS_IDENTITY, runGit } from '../git/git.ts';
import { holdsUserFiles } from '../sandbox/system.ts';

const MAX_FILE_BYTES = 2 ** 29;
const SYSTEM = ['/usr', '/bin', '/lib', '/lib64', '/nix/store', '/gnu/store', '/home/linuxbrew/.linuxbrew'];
const SETTINGS = asOptions({ ...MUSTERS_IDENTITY, 'core.filesRefLockTimeout': '1000' });

/** Where git finds the mirror's own files, such as a draft of an index. */
export const SCRATCH = '/scratch';

/** A folder that the jail shows. */
export interface Mount {
  source: string;
  path: string;
  writable?: boolean;
}

/** `git` and the libraries that it needs. */
function programFolders(): string[] {
  const prefix = dirname(dirname(realpathSync(gitProgram())));
  const own = holdsUserFiles(prefix) ? ['bin', 'lib', 'libexec'].map((name) => join(prefix, name)) : [prefix];
  return [...new Set([...SYSTEM, ...own])].filter((folder) => existsSync(folder));
}

function jailOf(mounts: readonly Mount[], diesWithMuster: boolean): Jail {
  return {
    folders: mounts.map(({ source }) => source),
    words: [
      program('bwrap'),
      ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--new-session', '--cap-drop', 'ALL'],
      ...(diesWithMuster ? ['--die-with-parent'] : []),
      ...programFolders().flatMap((folder) => ['--ro-bind', folder, folder]),
      ...['/dev/null', '/dev/urandom'].flatMap((device) => ['--dev-bind', device, device]),
      ...mounts.flatMap(({ path, writable }, index) => [
        writable ? '--bind-fd' : '--ro-bind-fd',
        `${FIRST_DESCRIPTOR + index}`,
        path,
      ]),
      // With an empty working tree, git has no file to run a filter on.
      ...['--dir', '/empty', '--chdir', '/empty'],
      realpathSync(gitProgram()),
    ],
  };
}

export class Side {
  constructor(
    /** The outermost git directory first, and then whatever else git needs. */
    private readonly mounts: readonly [Mount, ...Mount[]],
    /** Where this git directory is in the outermost one, such as `modules/lib/`. */
    readonly path: Path = '',
  ) {}

  private get root(): string {
    return this.mounts[0].source;
  }

  /** Where it is on the host. */
  get folder(): string {
    return join(this.root, nameOf(this.path), '.');
  }

  /** The git directory of a submodule or a worktree, by its path in the outermost one. */
  at(path: Path): Side {
    return new Side(this.mounts, path);
  }

  /** Its output has one character for each byte. `index` names a file in the scratch folder to use as the index. */
  async git(args: string[], { index, ...how }: GitOptions & { index?: string } = {}): Promise<string> {
    const [{ source, path }] = this.mounts;
    // Killed in the user's directory, git would leave its locks there.
    const jail = jailOf(this.mounts, source !== path);
    const place = [`--git-dir=${join(path, nameOf(this.path))}`, '--work-tree=/empty'];
    const env = index ? { GIT_INDEX_FILE: join(SCRATCH, index) } : undefined;
    return (await runGit([...place, ...SETTINGS, ...args], { ...how, env, jail })).toString('latin1');
  }

  async lines(args: string[], input: readonly string[] = []): Promise<string[]> {
    const output = await this.git(args, { input: input.map((line) => `${line}\n`).join('') });
    return output.split('\n').slice(0, -1);
  }

  stat = (name: Path) => statEntry(this.root, this.path + name);
  read = (name: Path): Entry | null => readEntry(this.root, this.path + name, MAX_FILE_BYTES);
  text = (name: Path): string | undefined => this.read(name)?.bytes.toString('latin1');

  /** Changes whenever the file or folder does. */
  stamp(name: Path): string {
    const stats = tryLstat(locate(this.root, this.path + name));
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  }

  /** The names of the files and folders in `folder`, each after that of `folder`. Those of folders end in a slash. */
  list(folder: Path = ''): Path[] {
    const path = locate(this.root, this.path + folder);
    const isFolder = !(this.path + folder) || this.stat(folder.slice(0, -1) || '.')?.isDirectory();
    const entries = isFolder && unlessFails(() => readdirSync(path, { encoding: 'latin1', withFileTypes: true }));
    return (entries || []).map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
  }

  /** The same, at every depth. */
  listAll(folder: Path): Path[] {
    return this.list(folder).flatMap((name) => (name.endsWith('/') ? [name, ...this.listAll(name)] : [name]));
  }

  write(name: Path, content: Entry | string): Promise<void> {
    const entry = typeof content === 'string' ? { mode: 0o644, bytes: bytesOf(content) } : content;
    return writeEntry(this.root, this.path + name, entry);
  }

  /** Gives `change` a path for the file that no link can lead elsewhere, and makes the folders on the way to it. */
  hold<Result>(name: Path, change: (file: Buffer) => Result | Promise<Result>): Promise<Result> {
    const file = join(toPath(this.root), this.path, name);
    return holdFolder(dirname(file), { flush: false }, async (held) => change(bytesOf(join(held, basename(file)))));
  }

  /** Removes a file, or a folder with all that is in it. */
  async remove(name: Path): Promise<void> {
    const path = name.replace(/\/$/, '');
    const stats = this.stat(path);
    if (stats?.isDirectory()) for (const inner of this.list(`${path}/`)) await this.remove(inner);
    if (stats) await this.hold(path, (file) => (stats.isDirectory() ? rmdirSync(file) : unlinkSync(file)));
  }
}
