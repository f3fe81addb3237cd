import { join } from 'node:path';
import Database from 'libsql';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { assign, call, hang, times } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { driving, edit, isWaiting, read, run, startDoing, waitIn, write } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

const append = (word) => run(`echo ${word} >> log`);
const jobs = { alpha: append('alpha'), beta: append('beta'), gamma: append('gamma') };

/** The jobs that the leader remembers in its next request. */
async function remembered(team, model) {
  await team.say('Well?');
  return [
    ...model
      .requestsOf('leader')
      .at(-1)
      .text.matchAll(/Please (\w+)/g),
  ].map(([, name]) => name);
}

test.for([false, true])("members' histories go back with their files (restart: %s)", async (restart) => {
  const { muster, team, model, workspace } = await startDoing(
    {
      first: assign('Append alpha', { wait: true }),
      second: [assign('Append beta', { to: 'Worker_1', wait: true }), assign('Rest', { wait: true })],
      third: assign('Report', { to: 'Worker_1', wait: true }),
    },
    { script: { '*': ({ last }) => jobs[/Append (\w+)/.exec(last)?.[1]] ?? 'Finished.' } },
  );
  await team.say('Please first');
  await team.rewind(await team.say('Please second'));
  expect(read(workspace, 'log')).toBe('alpha\n');
  expect(team.state.agents.map(({ name }) => name)).toEqual(['leader', 'Worker_1']);
  if (restart) await muster.restart();

  await team.say('Please third');
  for (const agent of ['leader', 'Worker_1']) {
    expect(model.requestsOf(agent).at(-1).raw).toContain('alpha');
    expect(model.requestsOf(agent).at(-1).raw).not.toMatch(/beta|Worker_2/);
  }
});

test.for(['before', 'after'])('a rewind holds across a restart with a snapshot from %s it', async (when) => {
  const filler = times(520, (index) => call('read_file', { path: `missing-${index}` }));
  const { muster, team, model } = await startDoing({ ...jobs, filler });
  await team.say('Please alpha');
  const seq = await team.say('Please beta');
  if (when === 'before') await team.say('Please filler');
  await team.rewind(seq);
  if (when === 'after') await team.say('Please filler');
  const db = new Database(join(muster.data, 'muster.db'));
  await expect.poll(() => db.prepare('SELECT count(*) AS n FROM snapshots').all()[0].n).toBe(1);
  db.close();
  await muster.restart();
  expect(await remembered(team, model)).toEqual(when === 'before' ? ['alpha'] : ['alpha', 'filler']);
});

test('rewinds can be repeated, undone and redone, and reach a message that was undone', async () => {
  const { muster, team, model, workspace } = await startDoing(jobs);
  async function expectOnly(...words) {
    expect(read(workspace, 'log')).toBe(words.map((word) => `${word}\n`).join('') || null);
    expect(await remembered(team, model)).toEqual(words);
    await muster.restart();
    expect(await remembered(team, model)).toEqual(words);
  }
  const alpha = await team.say('Please alpha');
  const beta = await team.say('Please beta');
  const first = await team.rewind(beta);
  await team.say('Please gamma');
  await expectOnly('alpha', 'gamma');
  const undo = await team.rewind(first.seq);
  await expectOnly('alpha', 'beta');
  await team.rewind(undo.seq);
  await expectOnly('alpha', 'gamma');
  await team.rewind(alpha);
  await expectOnly();
  await team.rewind(beta);
  await expectOnly('alpha');
});

test('a rewind in mid-work ends every stream and command, and undoing it leaves the team paused', async () => {
  const { team, model, workspace } = await startDoing(
    { it: [assign('Run'), assign('Think')] },
    {
      script: {
        Worker_1: [[write('a', '1'), run(`echo 1 > b; ${waitIn(tempFolder())}`)], 'Ran.'],
        Worker_2: [hang('Half'), 'Whole.'],
      },
    },
  );
  const seq = await team.begin('Please it');
  await Promise.all([isWaiting(team), team.streams('Half')]);
  const report = await team.rewind(seq, ['b']);
  expect(report.restored).toEqual(['a', 'b']);
  await team.reaches('idle');
  expect(team.state.agents).toHaveLength(1);
  await expect.poll(() => model.requestsOf('Worker_2')[0].aborted).toBe(true);

  await team.rewind(report.seq);
  await team.reaches('paused');
  expect([read(workspace, 'a'), read(workspace, 'b')]).toEqual(['1', '1\n']);
  await team.resume();
  await team.event('message.queued', { kind: 'result', text: 'Ran.' });
  await team.event('message.queued', { kind: 'result', text: 'Whole.' });
});

test('a rewind to a message that came in mid-work brings that work back, paused', async () => {
  const signals = tempFolder();
  const { team, model, workspace } = await startDoing(
    { it: assign('Run'), beta: jobs.beta },
    { script: { Worker_1: [run(waitIn(signals)), 'Ran.'] } },
  );
  await team.begin('Please it');
  await Promise.all([isWaiting(team), team.event('round.finished', { text: 'Done.' })]);
  const seq = await team.begin('Please beta');
  await team.event('tool.finished', { agent: 'leader', tool: 'run_command' });
  await team.rewind(seq, ['log']);
  await team.reaches('paused');
  expect(read(workspace, 'log')).toBe(null);
  await team.resume();
  await team.event('message.queued', { kind: 'result', text: 'Ran.' });
  expect(model.requestsOf('Worker_1').at(-1).last).toContain('check before you repeat it');
});

test('after a rewind an agent can make the same change again', async () => {
  const { team, workspace } = await startDoing({ it: [edit('a', '1', '2'), write('b', 'new')] }, { files: { a: '1' } });
  await team.rewind(await team.say('Please it'));
  await team.say('Please it');
  expect([read(workspace, 'a'), read(workspace, 'b')]).toEqual(['2', 'new']);
});

test('a fork has the history up to its point and leaves the files, also when the conversation was rewound', async () => {
  const { muster, team, model, workspace } = await startDoing(jobs);
  const fork = async (seq) => driving(muster, await muster.watch((await team.request('fork', { seq })).conversation));
  const alpha = await team.say('Please alpha');
  const beta = await team.say('Please beta');
  expect(await remembered(await fork(beta), model)).toEqual(['alpha']);
  expect(read(workspace, 'log')).toBe('alpha\nbeta\n');

  const rewound = await team.rewind(beta);
  await team.say('Please gamma');
  expect(await remembered(await fork(rewound.seq), model)).toEqual(['alpha', 'beta']);
  const whole = await fork();
  expect(await remembered(whole, model)).toEqual(['alpha', 'gamma']);

  await whole.say('Please beta');
  const { unrestorable } = await whole.rewind(alpha);
  expect(read(workspace, 'log')).toBe('alpha\ngamma\n');
  expect(unrestorable.join()).toContain('before this conversation was forked');
  expect(await remembered(whole, model)).toEqual([]);
  expect(await remembered(team, model)).toEqual(['alpha', 'gamma']);
});

test('only a message of the user or a rewind can be rewound to', async () => {
  const { team } = await startDoing(jobs);
  const seq = await team.say('Please alpha');
  for (const wrong of [0, 1, seq + 1, 9999]) await expect(team.rewind(wrong)).rejects.toThrow('is neither a message');
  expect(team.state.state).toBe('idle');
});
