import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { assign, gate, thenNotes } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const HOUR = 3_600_000;

/** Variables for a server whose wall clock moves by `milliseconds` at SIGUSR2. */
function clockThatJumps(milliseconds) {
  const script = `const now = Date.now;
    process.on('SIGUSR2', () => { Date.now = () => now() + ${milliseconds}; console.error('jumped'); });`;
  return { NODE_OPTIONS: `--require ${join(tempFolder({ 'clock.cjs': script }), 'clock.cjs')}` };
}

async function jump({ process }) {
  process.child.kill('SIGUSR2');
  await expect.poll(() => process.output.stderr).toContain('jumped');
}

test("a jump of the clock by eight hours does not use up a member's timeout", async () => {
  const until = gate();
  const { muster, team } = await startTeam({
    env: clockThatJumps(8 * HOUR),
    script: { leader: thenNotes(assign('Work', { timeout: 600 })), Worker_1: [{ text: 'Working', until }] },
  });
  await team.streams('Working');
  await jump(muster);
  await team.send('How is it going?');
  until.open();
  await team.reaches('idle');
  expect(team.state.tasks).toMatchObject([{ state: 'done' }]);
});

test('a clock that is set back does not put off a retry', async () => {
  const { muster, team } = await startTeam({
    env: clockThatJumps(-8 * HOUR),
    script: { leader: [{ status: 429, headers: { 'retry-after': '3' } }, 'Done.'] },
  });
  await team.event('round.finished', { discarded: true });
  await jump(muster);
  expect(await team.event('round.finished', { text: 'Done.' })).toBeDefined();
});
