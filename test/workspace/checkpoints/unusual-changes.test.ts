import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { beforeEach, expect, test } from 'vitest';
import { needs } from '../../support/programs.ts';
import { COMMIT, edit, read, run, sh, startDoing } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

test('a file that git tracks in an ignored folder is listed, and goes back', async () => {
  const { team, workspace } = await startDoing(
    { it: run('echo new > dist/deep/app.js; echo new > kept.log'), again: run('rm dist/deep/app.js') },
    { files: { '.gitignore': 'dist/\n*.log\n', 'dist/deep/app.js': 'old\n', 'dist/other': '', 'kept.log': 'old\n' } },
  );
  sh(workspace, `git init -q; git add -f dist/deep/app.js kept.log; ${COMMIT}`);
  const seq = await team.say('Please it');
  const { files, unlisted } = await team.changes();
  expect(files.map(({ path, kind }) => `${kind} ${path}`)).toEqual(['changed dist/deep/app.js', 'changed kept.log']);
  expect(unlisted).toBeUndefined();

  await team.say('Please again');
  await team.rewind(seq, ['dist/deep/app.js', 'kept.log']);
  expect([read(workspace, 'dist/deep/app.js'), read(workspace, 'kept.log')]).toEqual(['old\n', 'old\n']);
});

test('an allowed edit changes the file that was judged, though its link is moved before it runs', async (context) => {
  if (process.env.TEST_DATABASE_URL) context.skip('It holds up a commit through the SQLite file.');
  const { muster, team, workspace } = await startDoing(
    { first: edit('first.txt', 'old', 'new'), it: edit('link', 'old', 'new') },
    { permissions: 'ask', files: { 'first.txt': 'old', 'plain.txt': 'old', '.muster/r.md': 'old' } },
  );
  const link = join(workspace, 'link');
  symlinkSync('plain.txt', link);
  // A first edit has the server ask git where its hooks are, so that the second is judged without a wait.
  await team.begin('Please first');
  await team.decide({ approval: (await team.event('approval.requested')).approval, allow: true });
  await team.reaches('idle');
  await team.begin('Please it');
  const { approval } = await team.event('approval.requested', { target: 'plain.txt' });
  await team.reaches('needs_user');

  // The call is judged as it is allowed, and runs once that has been committed.
  const db = new Database(join(muster.data, 'muster.db'));
  db.exec('PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE');
  const allowed = team.request('decide', { approval, allow: true });
  await team.request('ping');
  await team.request('ping');
  rmSync(link);
  symlinkSync('.muster/r.md', link);
  db.exec('ROLLBACK');
  db.close();

  await allowed;
  await team.until(() => team.all('tool.finished', { outcome: 'ok' })[1]);
  expect([read(workspace, 'plain.txt'), read(workspace, '.muster/r.md')]).toEqual(['new', 'old']);
  expect((await team.changes()).files).toMatchObject([{ path: 'first.txt' }, { path: 'plain.txt' }]);
});
