// Repositories of any size for the benchmark. Each is built once, and kept in the system's cache folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'muster-bench');
const FILES_PER_FOLDER = 50;
const TEXT = 'export const line = "of a source file";\n'.repeat(25);

const git = (folder, args, input) =>
  execFileSync('git', ['-C', folder, ...args], { input, env: { PATH: process.env.PATH }, maxBuffer: Infinity });

/** One commit, packed and checked out as in a clone. */
function build(folder, count) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  git(folder, ['init', '-q', '--initial-branch=main']);
  const stream = [Buffer.from('commit refs/heads/main\ncommitter Bench <bench@localhost> 0 +0000\ndata 5\nFirst\n')];
  for (let index = 0; index < count; index++) {
    const group = Math.floor(index / FILES_PER_FOLDER);
    const [name, text] = [`src/${group % 100}/${group}/${index}.ts`, `// ${index}\n${TEXT}`];
    stream.push(Buffer.from(`M 644 inline ${name}\ndata ${text.length}\n${text}\n`));
  }
  git(folder, ['fast-import', '--quiet'], Buffer.concat(stream));
  git(folder, ['reset', '-q', '--hard']);
  // Git reads again each file that is as young as its index, until it has written a later one.
  execFileSync('sleep', ['1.1']);
  git(folder, ['status']);
}

/** A clean repository of `count` files. */
export function projectOf(count) {
  const folder = join(CACHE, `${count}-files`);
  if (!existsSync(`${folder}.done`)) {
    build(folder, count);
    writeFileSync(`${folder}.done`, '');
  }
  git(folder, ['clean', '-qfd']);
  return folder;
}
