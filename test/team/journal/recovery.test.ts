import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editDatabase } from '../../support/database.ts';
import { assign, call, hang, thenNotes, times } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';
import { isRunning, pidOf, slowCommand } from '../../support/processes.ts';

const run = (command, more) => call('run_command', { command, ...more });
const halfThenWhole = { leader: [hang('Half'), 'Whole.'] };

test('scenario 6: a kill with a question, an approval, a command and a stream pending loses nothing and repeats nothing', async () => {
  const { muster, team, model } = await startTeam({
    script: {
      leader: thenNotes(times(4, () => assign('Work'))),
      Worker_1: [call('ask', { to: 'user', question: 'Which?' }), 'Asked.'],
      Worker_2: [run('touch approved', { escalate: true }), 'Approved.'],
      Worker_3: [run(`echo once >> count; ${slowCommand('slow')}`, { escalate: true }), 'Checked.'],
      Worker_4: [hang('Half'), 'Whole.'],
    },
  });
  await team.decide({
    approval: (await team.event('approval.requested', { agent: 'Worker_3' })).approval,
    allow: true,
  });
  const pid = await pidOf(muster.workspace, 'slow');
  const { approval } = await team.event('approval.requested', { agent: 'Worker_2' });
  await team.event('message.queued', { kind: 'question' });
  await team.event('round.finished', { text: 'Noted.' });
  await team.streams('Half');
  const { spent } = team.state;

  await muster.restart();
  await expect.poll(() => isRunning(pid)).toBe(false);
  const tab = await muster.watch(team.conversation, {});
  expect(tab.state.agents).toHaveLength(5);
  expect(tab.state.approvals).toMatchObject([{ approval }]);
  expect(tab.state.spent).toBeGreaterThan(spent);
  await tab.decide({ approval, allow: true });
  await tab.send('That one', { to: 'Worker_1' });
  await team.reaches('idle');

  expect(team.all('tool.finished', { agent: 'Worker_3' })).toMatchObject([{ outcome: 'unknown' }]);
  expect(readFileSync(join(muster.workspace, 'count'), 'utf8')).toBe('once\n');
  expect(existsSync(join(muster.workspace, 'approved'))).toBe(true);
  expect(model.requestsOf('Worker_4')[1].raw).toBe(model.requestsOf('Worker_4')[0].raw);
  expect(team.all('message.queued', { kind: 'result' })).toHaveLength(4);
});

test('after SIGTERM the next server continues unasked, with no viewer', async () => {
  const { muster, team, model } = await startTeam({ script: halfThenWhole });
  await team.streams('Half');
  team.connection.close();
  expect((await muster.kill('SIGTERM')).code).toBe(0);
  await muster.start();
  await expect.poll(() => model.requests.length).toBe(2);
});

test('after Ctrl-C the conversation is paused until it is resumed', async () => {
  const { muster, team, model } = await startTeam({ script: halfThenWhole });
  await team.streams('Half');
  expect((await muster.kill('SIGINT')).code).toBe(0);
  await muster.start();
  await team.event('round.finished', { interrupted: true });
  expect(team.state.paused).toBe('Muster was shut down.');
  expect(model.requests).toHaveLength(1);
  await team.resume();
  await team.event('round.finished', { text: 'Whole.' });
});

test('a conversation that is in flight at every crash is set aside, and can be resumed', async () => {
  const { muster, team, model } = await startTeam({ script: { leader: [...times(6, () => hang()), 'At last.'] } });
  for (let crashes = 1; crashes <= 6; crashes++) {
    await expect.poll(() => model.requests.length).toBe(crashes);
    await muster.restart();
  }
  expect((await team.reaches('paused')).reason).toContain('set aside');
  await team.resume();
  await team.reaches('idle');
});

test('a damaged conversation is named with its cause, harms no other, and can still be exported and deleted', async () => {
  const { muster, team } = await startTeam({ script: { leader: ({ step }) => (step < 2 ? hang('Half') : 'Whole.') } });
  await team.streams('Half');
  const damaged = await muster.create();
  await damaged.send('Go');
  await damaged.streams('Half');
  damaged.connection.close();
  await muster.kill();
  await editDatabase(
    muster,
    `UPDATE events SET json = '{"type":' WHERE conversation = '${damaged.conversation}' AND seq = 3`,
  );
  await muster.start();

  await team.event('round.finished', { text: 'Whole.' });
  await expect(muster.watch(damaged.conversation)).rejects.toThrow(/cannot be loaded.*JSON/);
  expect(await (await muster.api(`/conversations/${damaged.conversation}/export?format=jsonl`)).text()).toContain(
    'round.started',
  );
  await team.connection.request('delete', { conversation: damaged.conversation });
});

test('scenario 13: no process of fifty members is left when they are stopped or the server is killed', async () => {
  const stubborn = (name) => `bash -c 'bash -c "trap \\"\\" TERM; echo \\$\\$ > ${name}.pid; sleep 600; :" & wait'`;
  const { muster, team } = await startTeam({
    create: { permissions: 'unrestricted' },
    settings: { limits: { liveMembers: 50, workingMembers: 50, messagesWithoutProgress: 100 } },
    script: { leader: thenNotes(times(50, () => assign('Run'))), '*': ({ agent }) => run(stubborn(agent)) },
  });
  const pids = await Promise.all(times(50, (index) => pidOf(muster.workspace, `Worker_${index + 1}`)));
  await Promise.all(times(25, (index) => team.stop({ agent: `Worker_${index + 1}`, dismiss: index % 2 === 0 })));
  await expect.poll(() => pids.filter(isRunning)).toEqual(pids.slice(25));
  await muster.kill();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('a long conversation comes back from its snapshot exactly as from its events', async () => {
  const filler = times(300, (index) => call('team_status', { member: `nobody ${index}` }));
  const { muster, team, model } = await startTeam({
    script: { leader: [filler, filler, 'Done.', 'Again.', 'And again.'] },
  });
  await team.reaches('idle');
  for (const [step, keepsSnapshot] of [
    [3, true],
    [4, false],
  ]) {
    await muster.kill('SIGTERM');
    // With an early event unreadable, only the snapshot can bring the conversation back.
    if (keepsSnapshot) await editDatabase(muster, "UPDATE events SET json = '!' || json WHERE seq = 3");
    else await editDatabase(muster, 'UPDATE events SET json = substr(json, 2) WHERE seq = 3; DELETE FROM snapshots');
    await muster.start();
    await team.send('More');
    await team.until(() => model.requests[step] && team.all('round.finished').length === step + 1);
    expect(model.requests[step].raw.startsWith(model.requests[step - 1].raw.slice(0, -2))).toBe(true);
  }
});
