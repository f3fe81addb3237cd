import { expect, test } from 'vitest';
import { call, hang, thenNotes, times } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

test.for(['SIGTERM', 'SIGINT'])('%s keeps the text that was streaming', async (signal) => {
  const { muster, team, model } = await startTeam({ script: { leader: [hang('The first half'), 'The second half.'] } });
  await team.streams('The first half');
  await muster.restart(signal);
  const again = await muster.watch(team.conversation);
  await again.resume();
  await again.reaches('idle');
  expect(again.all('round.finished')[0]).toMatchObject({ text: 'The first half', interrupted: true });
  expect(model.requests.at(-1).text).toContain('The first half\n[interrupted]');
});

const server = call('run_command', { command: 'sleep 600', background: true });
const create = { permissions: 'unrestricted' };

test.for([
  ['run_command', { command: 'exit 1' }],
  ['manage_commands', { action: 'kill', id: 'none' }],
])('a background command does not turn the repeat guard off for a failing %s', async ([tool, args]) => {
  const failing = times(8, () => call(tool, args));
  const { team } = await startTeam({ create, script: { leader: thenNotes(server, ...failing) } });
  await team.until(() => team.state.paused || team.all('round.finished', { text: 'Noted.' })[0]);
  expect(team.state.paused).toContain('the same call with the same result 5 times');
});

test('looking at a live command is no repeat', async () => {
  const looks = times(6, () => call('read_file', { path: 'output:C1-1' }));
  const lists = times(6, () => call('manage_commands', { action: 'list' }));
  const { team } = await startTeam({ create, script: { leader: thenNotes(server, ...looks, ...lists) } });
  await team.event('round.finished', { text: 'Noted.' });
  expect(team.all('tool.finished', { outcome: 'ok' })).toHaveLength(13);
});

test('rereading the output of a command that has ended is a repeat, even beside a live one', async () => {
  const looks = times(8, () => call('read_file', { path: 'output:C2-1' }));
  const leader = thenNotes(server, call('run_command', { command: 'echo done' }), ...looks);
  const { team } = await startTeam({ create, script: { leader } });
  await team.until(() => team.state.paused || team.all('round.finished', { text: 'Noted.' })[0]);
  expect(team.state.paused).toContain('the same call with the same result 5 times');
});
