import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { versionOf } from '../../../server/workspace/git/blobs.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { API_KEY } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, contents, edit, isWaiting, read, run, sh, startDoing, waitIn, write } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

test("a rewind restores the team's files byte for byte, keeps the user's edit, and can be undone", async (context) => {
  needs(context, 'bwrap', 'sandbox-exec');
  const { team, workspace } = await startDoing(
    {
      it: [
        edit('crlf.txt', 'one', 'ONE'),
        write('new/deep/made.txt', 'made'),
        write('ignored.log', 'noise'),
        run(
          `echo more >> mixed.txt; rm private *odd* $'caf\\xe9' lib/inner.txt; chmod -x tool; ln -sfn crlf.txt link
           printf '\\0\\1' > binary; rm -r folder; echo file > folder; rm plain; mkdir plain; touch plain/a empty/b; mv moved there`,
        ),
      ],
    },
    {
      permissions: 'workspace',
      files: {
        '.gitattributes': '* text=auto eol=lf ident\n',
        '.gitignore': '*.log\n',
        'crlf.txt': 'one\r\ntwo\r\n',
        'mixed.txt': 'a\r\nb\n$Id: mine $\r',
        ' "odd\n*ü\\': 'odd',
        binary: Buffer.from([0, 255, 13, 10]),
        'folder/a/b.txt': 'b',
        'lib/inner.txt': 'inner',
        ...Object.fromEntries(['private', 'tool', 'plain', 'moved', 'mine.txt'].map((name) => [name, name])),
      },
    },
  );
  sh(workspace, `chmod 600 private; chmod 750 tool; ln -s mixed.txt link; echo latin > $'caf\\xe9'; mkdir empty`);
  sh(workspace, `(cd lib; git init -q; ${COMMIT}); git init -q; ${COMMIT}; echo uncommitted >> plain`);
  const before = contents(workspace);

  const seq = await team.say('Please it');
  expect(team.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok', 'ok']);
  writeFiles(workspace, { 'mine.txt': 'edited', 'also-mine.txt': 'new' });
  const after = contents(workspace);
  const report = await team.rewind(seq);

  expect(report.kept).toEqual([]);
  expect(contents(workspace)).toEqual({
    ...before,
    'mine.txt': after['mine.txt'],
    'also-mine.txt': after['also-mine.txt'],
  });
  expect((await team.rewind(report.seq)).restored).toEqual(report.restored);
  expect(contents(workspace)).toEqual(after);
});

test('a file that the user has changed since is kept, unless overwrite names it, and undoing brings their edit back', async () => {
  const { team, workspace } = await startDoing(
    { one: [edit('a', '1', '2'), edit('b', '1', '2'), edit('c', '1', '2')], two: run('echo 3 >> b') },
    { files: { a: '1\n', b: '1\n', c: '1\n' } },
  );
  const seq = await team.say('Please one');
  writeFiles(workspace, { a: 'mine\n', b: '2\nmine\n' });
  await team.say('Please two');

  expect((await team.changes(seq)).files.map(({ contested }) => contested)).toEqual([true, true, false]);
  expect(await team.rewind(seq)).toMatchObject({ restored: ['c'], kept: ['a', 'b'] });
  const forced = await team.rewind(seq, ['a']);
  expect(forced).toMatchObject({ restored: ['a'], kept: ['b'] });
  expect(read(workspace, 'a')).toBe('1\n');
  await team.rewind(forced.seq);
  expect(['a', 'b', 'c'].map((name) => read(workspace, name))).toEqual(['mine\n', '2\nmine\n3\n', '1\n']);
});

test("what changes during a background command is uncertain, and another conversation's writes are its own", async () => {
  const signals = tempFolder();
  const { team, create, workspace } = await startDoing({
    serve: run(waitIn(signals), { background: true }),
    work: [write('tool.txt', 'x'), run('echo x > command.txt')],
    write: write('other.txt', 'x'),
    command: run('echo x > either.txt'),
  });
  const seq = await team.say('Please serve');
  writeFiles(workspace, { 'user.txt': 'x' });
  await team.say('Please work');
  const other = await create();
  await other.say('Please write');
  await other.say('Please command');

  expect((await other.changes()).files).toMatchObject([
    { path: 'either.txt', contested: true },
    { path: 'other.txt', contested: false },
  ]);
  expect(await team.rewind(seq)).toMatchObject({
    restored: ['command.txt', 'tool.txt'],
    kept: ['either.txt', 'user.txt'],
  });
  expect(readdirSync(workspace).sort()).toEqual(['either.txt', 'other.txt', 'user.txt']);
});

test('what the user saves during a long command is not taken back unasked', async () => {
  const signals = tempFolder();
  const { team, workspace } = await startDoing({ it: run(`${waitIn(signals)}; sleep 3`) }, { files: { a: '1' } });
  const seq = await team.begin('Please it');
  await isWaiting(team);
  writeFiles(workspace, { a: 'mine' });
  writeFiles(signals, { go: '' });
  await team.event('tool.finished');
  expect(await team.rewind(seq)).toMatchObject({ restored: [], kept: ['a'] });
});

test('a crash in mid-command loses no checkpoint', async () => {
  const { muster, team, workspace } = await startDoing(
    { it: [edit('a', '1', '2'), run(`rm b; ${waitIn(tempFolder())}`)] },
    { files: { a: '1', b: '1' } },
  );
  const seq = await team.begin('Please it');
  await isWaiting(team);
  await muster.restart();
  await team.event('round.finished', { text: 'Done.' });
  expect(await team.rewind(seq)).toMatchObject({ restored: ['a'], kept: ['b'] });
  await team.rewind(seq, ['b']);
  expect([read(workspace, 'a'), read(workspace, 'b')]).toEqual(['1', '1']);
});

test('a rewind names what has no way back, and never removes what was only ignored before', async () => {
  const { team, workspace } = await startDoing(
    {
      it: run(`echo x >> a.log; echo x >> huge; mkdir node_modules/new; mv b.log saved; echo x > made; ${COMMIT}`),
      unignore: run('rm .gitignore'),
    },
    {
      files: {
        '.gitignore': '*.log\nhuge\n',
        'a.log': 'a',
        'b.log': 'b',
        'c.log': 'c',
        'node_modules/old/index.js': '',
      },
    },
  );
  sh(workspace, `git init -q; ${COMMIT}; truncate -s 11M huge; sleep 0.1`);
  const seq = await team.say('Please it');
  await team.say('Please unignore');
  const { restored, kept, unrestorable } = await team.rewind(seq);
  expect({ restored, kept }).toEqual({ restored: ['.gitignore', 'made'], kept: ['saved'] });
  expect(read(workspace, 'c.log')).toBe('c');
  for (const named of ['a.log', 'b.log', 'huge', 'node_modules/', 'Commits'])
    expect(unrestorable.join('\n')).toContain(named);
  expect(unrestorable.join('\n')).not.toContain('c.log');
});

test('a folder with too many new files is left out and named, and many changed files are all restored', async () => {
  const { team, workspace } = await startDoing({
    it: run('mkdir -p out/cache; (cd out/cache; touch {1..5001}); for f in src/*; do echo new > $f; done'),
    more: run('rm -r src'),
  });
  sh(workspace, 'mkdir src; for n in {1..80}; do echo $n > src/$n; done; chmod 600 src/7');
  const before = contents(workspace, 'src');
  const seq = await team.say('Please it');
  await team.say('Please more');
  const { unrestorable } = await team.rewind(seq, Object.keys(before));
  expect(contents(workspace, 'src')).toEqual(before);
  expect(unrestorable).toContain('There is too much to keep in out/cache/.');
});

test('a rewind never writes through a link', async () => {
  const outside = tempFolder({ 'made.txt': 'outside' });
  const { team, workspace } = await startDoing(
    { it: run('rm src/old.txt; echo x > src/made.txt') },
    { files: { 'src/old.txt': 'old' } },
  );
  const seq = await team.say('Please it');
  sh(workspace, `rm -r src; ln -s ${outside} src`);
  const before = contents(outside);
  const { restored, unrestorable } = await team.rewind(seq, ['src/old.txt', 'src/made.txt']);
  expect(restored).toEqual([]);
  expect(unrestorable).toContain('src/old.txt cannot be restored: src is no longer a folder.');
  expect(contents(outside)).toEqual(before);
});

test("checkpoints run nothing that the workspace or the user's git configuration names", async () => {
  const traps = tempFolder();
  const { muster, team, workspace } = await startDoing(
    { it: run('echo 2 > a') },
    { files: { a: '1', '.gitattributes': '* filter=trap\n' } },
  );
  writeFiles(traps, { 'post-index-change': `#!/bin/sh\ntouch ${traps}/sprung\ncat\n` });
  const trap = `${traps}/post-index-change`;
  const config = `[core]\nfsmonitor=${trap}\nhooksPath=${traps}\n[filter "trap"]\nclean=${trap}\nsmudge=${trap}\n`;
  sh(workspace, `chmod +x ${trap}; git init -q; git init -q nested; touch nested/b`);
  writeFiles(muster.environment.HOME, { '.gitconfig': config });
  writeFiles(workspace, { '.git/config': config, 'nested/.git/config': config });

  expect((await team.rewind(await team.say('Please it'))).restored).toEqual(['a']);
  expect(existsSync(join(traps, 'sprung'))).toBe(false);
  sh(workspace, 'git add a < /dev/null');
  expect(existsSync(join(traps, 'sprung'))).toBe(true);
});

test("when git fails, work goes on, a file tool's change goes back, and the rest is named", async () => {
  const programs = tempFolder({ git: '#!/bin/sh\necho git is broken >&2; exit 1\n' });
  sh(programs, 'chmod +x git');
  const { team, workspace } = await startDoing(
    { it: [edit('a', '1', '2'), run('echo 2 > b')] },
    { files: { a: '1' }, env: { PATH: `${programs}:${process.env.PATH}` } },
  );
  // A few files need no git.
  sh(workspace, 'touch {1..300}');
  const { restored, unrestorable } = await team.rewind(await team.say('Please it'));
  expect(restored).toEqual(['a']);
  expect(unrestorable).toContain('Some changes have no checkpoint: git is broken.');
  expect([read(workspace, 'a'), read(workspace, 'b')]).toEqual(['1', '2\n']);
});

test("reading costs no checkpoint, and deleting a conversation removes its own and no other's", async () => {
  const { muster, team, create, workspace } = await startDoing(
    {
      read: call('read_file', { path: 'a' }),
      first: run('echo 2 > a'),
      second: [write('b', 'draft one'), run('echo draft two > b')],
    },
    { files: { a: '1' } },
  );
  const folder = join(muster.data, 'checkpoints');
  await team.say('Please read');
  expect(await team.changes()).toEqual({ files: [], unrestorable: [] });
  expect(existsSync(folder)).toBe(false);

  const seq = await team.say('Please first');
  const other = await create();
  await other.say('Please second');
  sh(workspace, 'rm b');
  const stored = () => sh(folder, 'git --git-dir=$(ls) cat-file --batch-all-objects --batch');
  expect(stored()).toMatch(/draft one/);
  await other.request('delete');
  expect(stored()).not.toMatch(/draft/);
  expect((await team.rewind(seq)).restored).toEqual(['a']);
  expect(read(workspace, 'a')).toBe('1');
  await team.request('delete');
  expect(readdirSync(folder)).toEqual([]);
});

test('the changes have line counts and diffs, with nothing secret in them', async () => {
  const { muster, team } = await startDoing(
    { it: run(`echo 3 >> a; rm gone; echo PIN=2 > .env; printf '\\0' > binary; seq 60000 > long`) },
    { files: { a: `${API_KEY}\n2\n`, gone: '1\n2\n', '.env': 'PIN=1\n' } },
  );
  const seq = await team.say('Please it');
  expect((await team.changes()).files.map(({ contested, ...file }) => file)).toEqual([
    { path: '.env', kind: 'changed' },
    { path: 'a', kind: 'changed', lines: { added: 1, removed: 0 } },
    { path: 'binary', kind: 'added' },
    { path: 'gone', kind: 'deleted', lines: { added: 0, removed: 2 } },
    { path: 'long', kind: 'added', lines: { added: 60000, removed: 0 } },
  ]);
  expect((await team.changes(seq + 1)).files).toEqual([]);
  expect((await team.diff('a')).diff).toBe('--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n [redacted secret]\n 2\n+3\n');
  expect(await team.diff('.env')).toEqual({ diff: '', withheld: 'sensitive', cut: false });
  expect(await team.diff('binary')).toMatchObject({ withheld: 'binary' });
  expect(await team.diff('long')).toMatchObject({ cut: true });
  const statusOf = async (path) => (await muster.api(`/conversations/${path}`)).status;
  expect(await statusOf(`${team.conversation}/diff?path=../other`)).toBe(404);
  expect(await statusOf(`${team.conversation}/changes?seq=soon`)).toBe(400);
  expect(await statusOf('unknown/changes')).toBe(404);
});

test('an edit of the user’s that cannot be saved first is not overwritten', async () => {
  const { muster, team, workspace } = await startDoing({ one: edit('a', '1', '2') }, { files: { a: '1\n' } });
  const seq = await team.say('Please one');
  writeFiles(workspace, { a: 'mine\n' });
  // A file lies where its copy needs a folder.
  const { blob } = versionOf({ bytes: Buffer.from('mine\n') });
  const [directory] = readdirSync(join(muster.data, 'checkpoints'));
  writeFiles(join(muster.data, 'checkpoints', directory, 'objects'), { [blob.slice(0, 2)]: '' });
  expect(await team.rewind(seq, ['a'])).toMatchObject({
    restored: [],
    unrestorable: [expect.stringContaining('could not be saved first')],
  });
  expect(read(workspace, 'a')).toBe('mine\n');
});
