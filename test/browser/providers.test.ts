import { expect, test } from 'vitest';
import { assign, call, gate, thenNotes } from '../support/model.ts';
import { openTeam } from './open-team.ts';

test('each member that waits for a busy provider shows a countdown', async (context) => {
  const [until, atWork] = [gate(), gate()];
  const { team, tab } = await openTeam(context, {
    script: {
      leader: thenNotes([assign('Dig', { wait: true }), assign('Sift', { wait: true })]),
      Worker_1: [() => atWork.then(() => ({ status: 429, error: 'Please try again in 90s.' }))],
      Worker_2: [() => atWork.open() ?? { ...call('list_files', { pattern: '*' }), until }],
    },
  });
  await team.event('round.finished', { busy: true });
  until.open();
  const seconds = async (name) => Number(/Trying again in (\d+) s/.exec(await tab.agent(name).innerText())?.[1]);
  await expect.poll(() => seconds('Worker_2')).toBeGreaterThan(30);
  const first = await seconds('Worker_1');
  await expect.poll(() => seconds('Worker_1')).toBeLessThan(first);
});

test('the settings say what a model refused, and can forget it', async (context) => {
  const { team, tab } = await openTeam(context, {
    script: { leader: [{ status: 400, error: 'Unknown field: stream_options' }, 'Fine.'] },
  });
  await team.reaches('idle');
  await tab.reads(/Muster now leaves out stream_options/);
  await tab.click('Settings');
  await tab.page.getByRole('link', { name: 'Models' }).click();
  await tab.sees('After a refusal, Muster leaves out stream_options.');
  await tab.click('Forget');
  await tab.button('Forget').waitFor({ state: 'detached' });
});
