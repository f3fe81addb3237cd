import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../../support/folders.ts';
import { times } from '../../../support/model.ts';
import { needs } from '../../../support/programs.ts';
import { isWaiting, read, run, waitIn, write } from '../../../workspace/checkpoints/support.ts';
import { startTwo } from './support.ts';

const FREE = { permissions: 'unrestricted' };
const changed = async (team, seq) => (await team.changes(seq)).files.map(({ path, contested }) => [path, contested]);

test('changes and rewind are whole on the next server, when the holder dies in mid-command', async (context) => {
  const jobs = {
    first: [write('a', 'written'), run('echo 2 > b')],
    second: run(`echo 3 > c; ${waitIn(tempFolder())}`),
    third: write('d', 'later'),
  };
  const { one, two, heldBy, workspace } = await startTwo(context, jobs, { files: { b: '1', c: '1' } });
  const team = await heldBy(one, two, FREE);
  const seq = await team.say('Please first');
  expect((await team.diff('b')).diff).toContain('+2');
  await team.begin('Please second');
  await isWaiting(team);
  await one.kill();
  await team.reaches('idle');
  await team.say('Please third');

  expect(await team.rewind(seq)).toMatchObject({ restored: ['a', 'b', 'd'], kept: ['c'] });
  await team.rewind(seq, ['c']);
  expect(['a', 'b', 'c', 'd'].map((name) => read(workspace, name))).toEqual([null, '1', '1', null]);
});

test("a neighbour's writes are not taken for a running command's, and its snapshots lose none of that", async (context) => {
  const signals = tempFolder();
  const names = times(10, (index) => `theirs${index}`);
  const jobs = {
    serve: run(`echo 1 > early; ${waitIn(signals)}; echo 2 > late; touch ${signals}/wrote; sleep 300`, {
      background: true,
    }),
    write: names.map((name) => write(name, name)),
    again: write('last', 'last'),
  };
  const { one, two, heldBy, workspace } = await startTwo(context, jobs);
  const [serving, writing] = [await heldBy(one, two, FREE), await heldBy(two, one, FREE)];
  await serving.begin('Please serve');
  await serving.event('tool.finished');
  const seq = await writing.say('Please write');
  expect(await changed(serving)).toEqual([['early', true]]);
  expect(await changed(writing)).toEqual(names.map((name) => [name, false]));

  // The neighbour is the first to see what the command does after this message.
  const later = await serving.begin('Carry on');
  writeFiles(signals, { go: '' });
  await expect.poll(() => existsSync(join(signals, 'wrote'))).toBe(true);
  await writing.say('Please again');
  expect(await changed(serving, later)).toEqual([['late', true]]);

  await serving.request('delete');
  expect((await writing.rewind(seq)).restored).toEqual(['last', ...names]);
  expect(readdirSync(workspace).sort()).toEqual(['early', 'late']);
});

test('commands on two servers at once leave every version that a rewind needs', async (context) => {
  const jobs = Object.fromEntries(['a', 'b'].map((name) => [name, times(6, (line) => run(`echo ${line} >> ${name}`))]));
  const { one, two, heldBy, workspace } = await startTwo(context, jobs, { files: { a: 'a\n', b: 'b\n' } });
  const teams = [await heldBy(one, one, FREE), await heldBy(two, two, FREE)];
  const seqs = await Promise.all([teams[0].say('Please a'), teams[1].say('Please b')]);
  for (const [index, name] of ['a', 'b'].entries()) {
    const { unrestorable } = await teams[index].rewind(seqs[index], [name]);
    expect(unrestorable.join()).not.toContain('checkpoint');
    expect(read(workspace, name)).toBe(`${name}\n`);
  }
});

test("placeholders stay for as long as any live server's command needs them", async (context) => {
  needs(context, 'bwrap');
  const guarded = (name) => run(`echo begun; until [ -e ${name} ]; do sleep 0.05; done; touch .muster/x || echo shut`);
  const jobs = { first: guarded('1'), second: guarded('2'), third: guarded('3'), brief: run('true') };
  const { one, two, add, heldBy, workspace } = await startTwo(context, jobs);
  const [first, second, third] = [await heldBy(one, one), await heldBy(two, two), await heldBy(one, two)];
  for (const [name, team] of Object.entries({ first, second })) {
    await team.begin(`Please ${name}`);
    await isWaiting(team);
  }
  await add();
  for (const [name, team] of Object.entries({ 1: first, 2: second })) {
    writeFiles(workspace, { [name]: '' });
    expect((await team.event('tool.finished')).output).toMatch(/shut\n.*Exit code 0/s);
  }
  expect(readdirSync(workspace)).toEqual(['1', '2']);

  await third.begin('Please third');
  await isWaiting(third);
  await one.kill();
  await second.say('Please brief');
  expect(readdirSync(workspace)).toEqual(['1', '2']);
});
