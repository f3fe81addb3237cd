import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { commitAll, startSandbox } from '../sandbox/support.ts';
import { actorsIn, OK, read, settingsOf, shell, startInRepository } from './support.ts';

const FIRST = 'echo a > a && git add -A && git commit -qm First';
/** Each makes a repository in an empty folder, and names the workspace and the git directory. */
const LAYOUTS = {
  subfolder: [`git init -q && mkdir sub && touch sub/in && ${FIRST}`, 'sub', '.git'],
  'linked worktree': [`git init -q main && cd main && ${FIRST} && git worktree add -q ../tree`, 'tree', 'main/.git'],
  'worktree of a bare repository': [
    `git init -q from && (cd from && ${FIRST}) && git clone -q --bare from .bare && git -C .bare worktree add -q ../tree`,
    'tree',
    '.bare',
  ],
  'separate git directory': [`git init -q --separate-git-dir store tree && cd tree && ${FIRST}`, 'tree', 'store'],
  'linked .git': [
    `git init -q tree && mv tree/.git store && ln -s ../store tree/.git && cd tree && ${FIRST}`,
    'tree',
    'store',
  ],
  submodule: [
    `git init -q from && (cd from && ${FIRST}) && git init -q top && git -C top submodule -q add ../from lib`,
    'top/lib',
    'top/.git/modules/lib',
  ],
  'shallow clone': [
    `git init -q from && (cd from && ${FIRST} && git commit -q --allow-empty -m More) && git clone -q --depth 1 file://$PWD/from tree`,
    'tree',
    'tree/.git',
  ],
  'clone that borrows its objects': [
    `git init -q from && (cd from && ${FIRST}) && git clone -q --shared from tree`,
    'tree',
    'tree/.git',
  ],
  'SHA-256': [`git init -q --object-format=sha256 && ${FIRST}`, '.', '.git'],
  'split index': [`git init -q && git config core.splitIndex true && ${FIRST}`, '.', '.git'],
  'sparse checkout': [
    `git init -q && mkdir far && touch far/f && ${FIRST} && git sparse-checkout set --sparse-index near`,
    '.',
    '.git',
  ],
  'no commit yet': ['git init -q', '.', '.git'],
};

test.for(Object.keys(LAYOUTS))('the team commits and switches branch: %s', async (name, context) => {
  const [setUp, folder, directory] = LAYOUTS[name];
  const top = tempFolder();
  shell(top, setUp);
  const [workspace, before] = [join(top, folder), settingsOf(join(top, directory))];
  const conversation = await (await startSandbox(context)).open({ workspace });
  const { team, user } = actorsIn(conversation, workspace);
  expect(await team('echo b > b && git add -A && git commit -qm Second && git switch -qc work')).toBe('');
  expect(await team('git mv b c && git commit -qm Third && git switch -q - && git status -s')).toBe('');
  expect(user('git log -2 --format=%s work; git status -s; git fsck --no-dangling --no-progress; cat b')).toBe(
    'Third\nSecond\nb\n',
  );
  await conversation.run('git config core.fsmonitor x; echo x > $(git rev-parse --git-path hooks)/pre-commit');
  expect(settingsOf(join(top, directory))).toEqual(before);
  expect(conversation.team.all('approval.requested')).toEqual([]);
});

test('a .git that is a link cannot be replaced, and neither can the way to it', async (context) => {
  const top = tempFolder();
  shell(top, LAYOUTS['linked .git'][0]);
  const workspace = join(top, 'tree');
  shell(workspace, 'git init -q deep/lib && mv deep/lib/.git kept && ln -s kept via && ln -s ../../via deep/lib/.git');
  const { team, user } = actorsIn(await (await startSandbox(context)).open({ workspace }), workspace);
  const attempts = ['rm .git', 'mv .git x', 'ln -sfn /tmp .git', 'rm deep/lib/.git', 'rm via', 'mv deep moved'];
  // The second command runs in a sandbox that was made ahead of it.
  for (const _ of [1, 2]) await team(attempts.map((attempt) => `! ${attempt}`).join(' && '));
  await team('git commit -q --allow-empty -m Second');
  expect(user('readlink .git deep/lib/.git via; git log -1 --format=%s')).toBe('../store\n../../via\nkept\nSecond\n');
});

test("from a subfolder, a switch updates the other files too, but only to the user's own versions", async (context) => {
  const top = tempFolder({ 'sub/a': 'a\n', other: 'old\n', '.env': 'private', '.gitignore': '.env' });
  commitAll(top);
  shell(top, 'git switch -qc next && echo new > other && git commit -qam New && git switch -q main');
  const conversation = await (await startSandbox(context)).open({ workspace: join(top, 'sub') });
  const { team, user } = actorsIn(conversation, top);
  await team('git switch -q next && echo b > a && git commit -qam Mine');
  expect(user('cat other; git status -s; git show --name-only --format=')).toBe('new\nsub/a\n');
  await team('! echo x > ../other && ! cat ../.env');
  await team('git -C .. update-index --cacheinfo 100644,$(git hash-object -w a),other && git commit -qm Forged');
  expect(read(top, 'other')).toBe('new\n');
});

test('the team adds, commits in, moves and removes submodules', async (context) => {
  const { team, user, workspace } = await startInRepository(context, { '.gitignore': 'source', 'source/a': 'a\n' });
  commitAll(join(workspace, 'source'));
  const git = 'git -c protocol.file.allow=always';
  user('git submodule -q add file://$PWD/source one && git commit -qm One');
  await team('cd one && echo b > a && git commit -qam Inner && cd .. && git commit -qam Bump');
  expect(user('git -C one log -1 --format=%s; git status -s; git ls-files -v one')).toBe('Inner\nH one\n');

  await team(`${git} submodule -q add file://$PWD/source two && git commit -qm Two`);
  expect(user('git -C two log --format=%s; git status -s; git ls-files -v two')).toBe('First\nH two\n');
  await team('git rm -q one && git commit -qm Gone');
  await team('git mv two three && git commit -qm Moved');
  expect(user('git status -s; git ls-files; git -C three status -s; git -C three log --format=%s')).toBe(
    '.gitignore\n.gitmodules\nthree\nFirst\n',
  );
  expect(await team('git -C three status -s')).toBe('');
});

test("a command that removes a submodule's git directory still delivers its later commits", async (context) => {
  const { run, team, user, workspace } = await startInRepository(context, {
    '.gitignore': 'source',
    'source/a': 'a\n',
  });
  commitAll(join(workspace, 'source'));
  user('git submodule -q add file://$PWD/source lib && git commit -qm Lib');
  const untilRestored = 'timeout 10 sh -c "until [ -e .git/modules/lib/HEAD ]; do sleep 0.05; done"';
  await run(`git rm -q lib && rm -rf .git/modules/lib; ${untilRestored}; git commit -qm Gone`);
  expect(
    user('git log -1 --format=%s; git status -s; git --git-dir .git/modules/lib --work-tree . log --format=%s'),
  ).toBe('Gone\nFirst\n');
  expect(await team('git status -s')).toBe('');
});

test('large files go through Git LFS', async (context) => {
  needs(context, 'git-lfs');
  const { team, user } = await startInRepository(context);
  user(
    "git lfs install --local >/dev/null && git lfs track '*.bin' && echo one > a.bin && git add -A && git commit -qm One",
  );
  await team('git switch -qc work && echo two > a.bin && git commit -qam Two');
  expect(await team('git switch -q main && cat a.bin')).toBe('one\n');
  expect(user('git switch -q work && cat a.bin && git show :a.bin | head -1 && git lfs fsck')).toMatch(
    /^two\nversion https.*\n.*OK/,
  );
});

test('a .git that points at another repository gives no access to it', async (context) => {
  const { run, muster } = await startSandbox(context);
  const stranger = tempFolder();
  commitAll(stranger);
  shell(muster.data, 'git init -q --bare own');
  for (const directory of [`${stranger}/.git`, `${muster.data}/own`]) {
    await run(`echo gitdir: ${directory} > .git`);
    expect(await run(`! test -e ${directory}/HEAD`)).toBe(OK);
  }
  await run(`rm .git; git init -q; echo ${stranger}/.git/objects > .git/objects/info/alternates`);
  expect(await run(`git cat-file -t ${shell(stranger, 'git rev-parse HEAD')}`)).toContain('Exit code 128');
});
