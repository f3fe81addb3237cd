import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { call, gate } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';
import { pidOf, slowCommand } from '../../support/processes.ts';

const LIMIT_SECONDS = 4;

/** Suspends the server for longer than the limit, as a laptop's sleep would. */
async function suspend({ process: { child } }, meanwhile = () => {}) {
  child.kill('SIGSTOP');
  await meanwhile();
  await sleep(LIMIT_SECONDS * 1000 + 200);
  child.kill('SIGCONT');
}

test('a command that ends while the server is suspended has not timed out', async () => {
  const command = `${slowCommand('job')}; touch done`;
  const { muster, team } = await startTeam({
    script: { leader: [call('run_command', { command, timeout: LIMIT_SECONDS }), 'Done.'] },
    create: { permissions: 'unrestricted' },
  });
  await pidOf(muster.workspace, 'job');
  await suspend(muster, async () => {
    writeFiles(muster.workspace, { 'job.go': '' });
    await expect.poll(() => existsSync(join(muster.workspace, 'done'))).toBe(true);
  });
  expect(await team.event('tool.finished')).toMatchObject({
    outcome: 'ok',
    output: 'job began\njob ended\n[Exit code 0.]',
  });
});

test('a suspension of the server is not the silence of a model', async () => {
  const rest = gate();
  const { muster, team } = await startTeam({
    script: { leader: () => ({ text: 'One ', until: rest, more: 'two.' }) },
    env: { MUSTER_SILENCE_TIMEOUT: String(LIMIT_SECONDS) },
  });
  await team.streams('One');
  await suspend(muster);
  await team.request('ping');
  rest.open();
  await team.reaches('idle');
  expect(team.all('round.finished').map(({ text, error }) => error ?? text)).toEqual(['One two.']);
});
