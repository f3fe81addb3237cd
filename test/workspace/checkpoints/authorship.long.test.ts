import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { onPlatform } from '../sandbox/machines.ts';
import { COMMIT, edit, isWaiting, read, recorderFor, run, sh, startDoing } from './support.ts';

beforeEach((context) => {
  needs(context, 'git');
  context.skip(process.platform !== 'linux', 'Only Linux counts what each process writes.');
});

/** Says that it has begun, and waits for the file `go.log`, which is ignored. */
const WAIT = 'echo begun; until [ -e go.log ]; do sleep 0.05; done';
const MODES = ['workspace', 'unrestricted'];

async function startWith(context, jobs, { permissions = 'workspace', files, ...options }) {
  if (permissions === 'workspace') needs(context, 'bwrap');
  const started = await startDoing(jobs, { permissions, files: { '.gitignore': '*.log\n', ...files }, ...options });
  // The server's trial of its sandbox writes too, so it must be over.
  await started.muster.api('/sandbox');
  return started;
}

/** Runs the job `it`, and does `meanwhile` while its command waits. Resolves with the seq to rewind to. */
async function during({ team, workspace }, meanwhile) {
  const seq = await team.begin('Please it');
  await isWaiting(team);
  // A busy machine samples the write counters late, and the user must act well apart from the command's own writes.
  await sleep(400);
  await meanwhile();
  await sleep(400);
  writeFiles(workspace, { 'go.log': '' });
  await team.event('tool.finished', { tool: 'run_command' });
  return seq;
}

test.for(MODES)(
  "a long command's changes all go back, and the user's are asked about (%s)",
  async (permissions, context) => {
    const steps = [
      'echo 3 >> edited; echo new > made; sed -i s/1/2/ replaced; rm removed; mv moved there',
      'echo old > old.log; touch -d 2020-01-01 old.log; cp -p old.log unpacked',
      WAIT,
      // Each of these writes to a page that is not yet on the disk, and nothing else is written at that time.
      'echo 2 >> appended; sleep 0.3; echo more >> made; sleep 0.3; echo 4 >> edited; sleep 2.5; echo 2 > last',
    ];
    const ofTeam = ['appended', 'edited', 'last', 'moved', 'removed', 'replaced'];
    const started = await startWith(
      context,
      { it: [edit('edited', '1', '2'), run(steps.join('\n'))] },
      { permissions, files: Object.fromEntries([...ofTeam, 'saved', 'extended'].map((name) => [name, '1\n'])) },
    );
    const { team, workspace } = started;
    const seq = await during(started, () => {
      writeFiles(workspace, { saved: 'mine\n', written: 'mine\n' });
      appendFileSync(join(workspace, 'extended'), 'mine\n');
      sh(workspace, 'cp -p old.log copied');
    });

    const { restored, kept } = await team.rewind(seq);
    expect(restored).toEqual([...ofTeam, 'made', 'there', 'unpacked'].sort());
    expect(kept).toEqual(['copied', 'extended', 'saved', 'written']);
    expect(ofTeam.map((name) => read(workspace, name))).toEqual(ofTeam.map(() => '1\n'));
  },
);

test('what the user saves while a command prints is asked about', async (context) => {
  const started = await startWith(
    context,
    { it: run('echo 2 > a; echo begun; until [ -e go.log ]; do echo working; sleep 0.01; done') },
    { files: { a: '1', saved: 'old' } },
  );
  const seq = await during(started, () => writeFiles(started.workspace, { saved: 'mine', written: 'mine' }));
  expect(await started.team.rewind(seq)).toMatchObject({ restored: ['a'], kept: ['saved', 'written'] });
});

test('what the user removes, renames or empties during a command is asked about', async (context) => {
  const files = ['a.tmp', 'named', 'tests/removed', 'renamed', 'folder/inner', 'emptied'];
  const started = await startWith(
    context,
    { it: run(`ls tests; echo begun; until [ -e go.log ]; do sleep 0.05; done; rm named; sleep 0.5; rm *.tmp`) },
    { files: Object.fromEntries(files.map((name) => [name, name])) },
  );
  const seq = await during(started, () =>
    sh(started.workspace, 'rm tests/removed; mv renamed moved; mv folder other; : > emptied'),
  );
  expect(await started.team.rewind(seq)).toMatchObject({
    restored: ['a.tmp', 'named'],
    kept: ['emptied', 'folder/inner', 'moved', 'other/inner', 'renamed', 'tests/removed'],
  });
});

test('what the user saves or removes while a build keeps writing is asked about', async (context) => {
  const build = 'echo begun; until [ -e go.log ]; do cat saved > $((++i)).log; sleep 0.01; done';
  const started = await startWith(
    context,
    { it: run(`${build}; echo 2 > a`) },
    { files: { a: '1', saved: 'old', removed: 'old' } },
  );
  const seq = await during(started, () => sh(started.workspace, 'echo mine > saved; rm removed'));
  expect(await started.team.rewind(seq)).toMatchObject({ restored: ['a'], kept: ['removed', 'saved'] });
});

test('the files that a long command writes one after another all go back', async (context) => {
  const { team } = await startWith(context, { it: run('for i in {1..40}; do echo $i > $i; sleep 0.08; done') }, {});
  const { restored, kept } = await team.rewind(await team.say('Please it'));
  expect([restored.length, kept]).toEqual([40, []]);
});

test('what the user saves during a command that is over at once is asked about', async () => {
  const tree = tempFolder({ saved: 'old' });
  const recorder = recorderFor(tree);
  onTestFinished(() => recorder.close());
  const close = await recorder.watch({ conversation: 'c', epoch: 1 }, {}, () => 1);
  await sleep(60);
  writeFiles(tree, { saved: 'mine' });
  await close(true);
  expect((await recorder.plan('c', 0)).steps).toMatchObject([{ path: 'saved', contested: true }]);
});

const BRANCHES = `git init -qb main; ${COMMIT}; git switch -qc other
  echo other > changed; echo other > added; rm removed; ${COMMIT}; git switch -q main`;
const ON_MAIN = { changed: 'main\n', removed: 'main\n', a: '1\n' };
const switched = (workspace) => ['changed', 'added', 'removed'].map((name) => read(workspace, name));

test.for(MODES)(
  "the user's switch of branch during a short command is left alone (%s)",
  async (permissions, context) => {
    const started = await startWith(context, { it: run(`echo 2 > a; ${WAIT}`) }, { permissions, files: ON_MAIN });
    const { team, workspace } = started;
    sh(workspace, BRANCHES);
    const seq = await during(started, () => sh(workspace, 'git switch -q other'));

    expect((await team.changes()).files).toMatchObject([{ path: 'a' }]);
    expect(await team.rewind(seq)).toMatchObject({ restored: ['a'], kept: [] });
    expect(switched(workspace)).toEqual(['other\n', 'other\n', null]);
  },
);

test.for(MODES)("the files of the team's own switch go back (%s)", async (permissions, context) => {
  const { team, workspace } = await startWith(
    context,
    { it: run('git switch other') },
    { permissions, files: ON_MAIN },
  );
  sh(workspace, BRANCHES);
  const { restored, kept, unrestorable } = await team.rewind(await team.say('Please it'));
  expect({ restored, kept }).toEqual({ restored: ['added', 'changed', 'removed'], kept: [] });
  expect(unrestorable).toContain('Commits or changes of branch in .git/ stay as they are.');
});

test('where the system does not say who switched the branch, a rewind asks', async (context) => {
  const started = await startWith(
    context,
    { it: run(`echo 2 > a; ${WAIT}`) },
    { permissions: 'unrestricted', files: ON_MAIN, env: onPlatform('darwin') },
  );
  sh(started.workspace, BRANCHES);
  const seq = await during(started, () => sh(started.workspace, 'git switch -q other'));
  expect((await started.team.rewind(seq)).kept).toEqual(expect.arrayContaining(['added', 'changed', 'removed']));
  expect(switched(started.workspace)).toEqual(['other\n', 'other\n', null]);
});

test('a change that had no event is found, and belongs to the command during which it was made', async (context) => {
  // A write through a hard link in another folder has no event in this one.
  const links = tempFolder();
  const { team, workspace } = await startWith(
    context,
    { first: run('true'), it: run(`echo 2 > ${links}/ours`) },
    { permissions: 'unrestricted', files: { ours: '1\n', theirs: '1\n' } },
  );
  sh(workspace, `ln ours theirs ${links}`);
  const seq = await team.say('Please first');
  await sleep(50);
  writeFiles(links, { theirs: 'mine\n' });
  await sleep(50);
  await team.say('Please it');
  expect(await team.rewind(seq)).toMatchObject({ restored: ['ours'], kept: [] });
  expect([read(workspace, 'ours'), read(workspace, 'theirs')]).toEqual(['1\n', 'mine\n']);
});
