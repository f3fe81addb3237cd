import { chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { commitAll, startSandbox } from './support.ts';

const OK = '[Exit code 0.]';
/** A program that prints a file of its installation. */
const printing = (file) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${file}"`;

function install(folder, files) {
  writeFiles(folder, files);
  for (const [name, text] of Object.entries(files)) if (text.startsWith('#!')) chmodSync(join(folder, name), 0o755);
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

test('a program finds its installation, however PATH leads to it, and no login there is shown', async (context) => {
  const home = tempFolder();
  install(home, {
    'sdk/a/bin/a': printing('../pkg/data'),
    'sdk/a/pkg/data': 'a',
    'sdk/a/lib/x': '',
    'sdk/a/.condarc': 'channels: [https://ann:private@mirror.test]',
    'sdk/a/config/credentials.toml': 'private',
    'sdk/a/session': 'private',
    '.local/share/mise/installs/b/1/bin/b': printing('../data'),
    '.local/share/mise/installs/b/1/data': 'b',
    'unpacked/c/c': printing('lib/data'),
    'unpacked/c/lib/data': 'c',
    'unpacked/notes': 'private',
    'jdk/bin/d': printing('../lib/data'),
    'jdk/lib/data': 'd',
    'global/node_modules/e/cli.sh': printing('../other/data'),
    'global/node_modules/other/data': 'e',
    'Downloads/f': '#!/bin/sh\nprintf f',
    'Downloads/statement': 'private',
    '.deploy/bin/g': '#!/bin/sh\nprintf g',
    '.deploy/config.yml': 'private',
    '.local/lib/x': '',
    '.local/share/keyrings/login': 'private',
  });
  chmodSync(join(home, 'sdk/a/session'), 0o600);
  link('1', join(home, '.local/share/mise/installs/b/latest'));
  link(join(home, 'unpacked/c'), join(home, 'alternatives/c'));
  link(join(home, 'alternatives/c/c'), join(home, '.local/bin/c'));
  link('../../global/node_modules/e/cli.sh', join(home, '.local/bin/e'));
  link(join(home, 'Downloads/f'), join(home, '.local/bin/f'));
  link(join(home, 'Downloads/statement'), join(home, '.local/bin/statement'));
  link('loop', join(home, '.local/bin/loop'));
  const folders = ['sdk/a/bin/', '.local/share/mise/installs/b/latest/bin', '.local/bin', '.deploy/bin', 'gone'];
  const PATH = [...folders.map((name) => join(home, name)), process.env.PATH].join(':');
  const { run } = await startSandbox(context, { env: { HOME: home, PATH, JAVA_HOME: join(home, 'jdk') } });
  expect(await run('a; b; c; $JAVA_HOME/bin/d; e; f; g; grep -Rs private ~; true')).toBe(`abcdefg\n${OK}`);

  install(home, { 'later/bin/h': printing('../lib/data'), 'later/lib/data': 'h' });
  link(join(home, 'later/bin/h'), join(home, '.local/bin/h'));
  rmSync(join(home, 'jdk'), { recursive: true });
  expect(await run('h')).toBe(`h\n${OK}`);
});

test('a link that a command puts on PATH shows nothing', async (context) => {
  const [workspace, other] = [tempFolder(), tempFolder()];
  install(other, { 'bin/tool': '#!/bin/sh\necho private', 'lib/data': 'private' });
  const env = { PATH: `${workspace}/one/bin:${workspace}/two:${process.env.PATH}` };
  const { run } = await startSandbox(context, { env, args: ['--workspace', workspace] });
  await run(`mkdir -p one/bin; ln -s ${other}/bin/tool one/bin/; ln -s ${other}/bin two`);
  expect(await run(`test -e ${other}`)).toBe('[Exit code 1.]');
});

test("git runs the user's own hooks and plain aliases", async (context) => {
  const home = tempFolder();
  install(home, {
    '.gitconfig': '[core]\nhooksPath = ~/.hooks\n[alias]\nci = commit\nup = !curl -u ann:private',
    '.hooks/pre-commit': '#!/bin/sh\necho checked',
  });
  const { run, workspace } = await startSandbox(context, { env: { HOME: home } });
  commitAll(workspace);
  expect(await run('git ci -q --allow-empty -m Second && ! git config -l | grep private')).toBe(`checked\n${OK}`);
});
