// Other machines to run Muster on, made of namespaces. Nothing here changes the machine that the tests run on.
import { chmodSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from '../../support/folders.ts';
import { MUSTER, prepare } from '../../support/muster.ts';

/** A folder of shell scripts, for PATH. */
export function programs(scripts) {
  const folder = tempFolder(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

export const firstOnPath = (scripts) => ({ PATH: `${programs(scripts)}:${process.env.PATH}` });

/** The variables that make Node report another platform, once it has loaded this one's build of SQLite. */
export function onPlatform(platform) {
  const folder = tempFolder({
    'platform.mjs': `import { createRequire } from 'node:module';
      createRequire(${JSON.stringify(MUSTER)})('libsql');
      Object.defineProperty(process, 'platform', { value: '${platform}' });`,
  });
  return { NODE_OPTIONS: `--import=${pathToFileURL(join(folder, 'platform.mjs'))}` };
}

/**
 * A command line that runs a program on a copy of this machine. `kernel` replaces all the `kernel.*` settings, `release`
 * is the text of os-release, and `options` are further ones for bubblewrap.
 */
export function machine(bwrap, { container = false, kernel, release, options = [] } = {}) {
  const kept = readdirSync('/').filter((name) => !['.dockerenv', 'run'].includes(name));
  const root = kept.flatMap((name) =>
    lstatSync(`/${name}`).isSymbolicLink()
      ? ['--symlink', readlinkSync(`/${name}`), `/${name}`]
      : ['--dev-bind', `/${name}`, `/${name}`],
  );
  const shown = (text, path) => ['--ro-bind', join(tempFolder({ file: text }), 'file'), path];
  return [
    ...[bwrap, '--unshare-user', '--die-with-parent', ...root],
    ...(container ? shown('', '/.dockerenv') : []),
    ...(kernel ? ['--ro-bind', tempFolder(kernel), '/proc/sys/kernel'] : []),
    ...(release ? shown(release, realpathSync('/etc/os-release')) : []),
    ...options,
  ];
}

/** What `muster check` says of the sandbox, without the indentation of its further lines. */
export async function checkSandbox({ env, wrapper }) {
  const { stdout, stderr } = await (await prepare({ env })).launch(['check'], wrapper).ended;
  return /^\w+ +(A|The) sandbox.*(\n {8}.*)*/m.exec(stdout)?.[0].replaceAll('\n        ', '\n') ?? stdout + stderr;
}
