import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes } from '../support/model.ts';
import { startTeam } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

async function watchTeam(context, options) {
  const { open } = await startBrowser(context);
  const { muster, team } = await startTeam(options);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.feed.waitFor();
  const exported = async () => (await muster.api(`/conversations/${team.conversation}/export?format=markdown`)).text();
  return { team, tab, exported };
}

const occurrences = (text, words) => text.split(words).length - 1;

test('a model that sends nothing is not said to think or write', async (context) => {
  const first = gate();
  const { team, tab } = await watchTeam(context, {
    script: {
      leader: [assign('Work.'), { until: first, more: 'Done.' }],
      Worker_1: [hang('Some words.')],
    },
  });
  await tab.reads('Some words.');
  await team.until(() => team.all('round.started', { agent: 'leader' })[1]);
  await expect.poll(() => tab.agent('Leader').locator('p').first().innerText()).toContain('Waiting for the model');

  await tab.page.clock.setFixedTime(Date.now() + 88_000);
  const places = [tab.from('Leader').last(), tab.region('At work'), tab.agent('Worker_1')];
  for (const place of places) await place.getByText(/Nothing from the model for 1m/).waitFor();
  expect(await tab.page.locator('body').innerText()).not.toMatch(/Thinking|Writing/);

  first.open();
  await tab.reads('Done.');
  expect(await tab.from('Leader').last().innerText()).not.toContain('Nothing from the model');
});

test('the error that pauses a team shows once, and stays in the feed afterwards', async (context) => {
  const error = 'No such model.';
  const { team, tab, exported } = await watchTeam(context, { script: { leader: [{ status: 404, error }, 'Back.'] } });
  await tab.needsYou.getByText(error).waitFor();
  await tab.reads('The team paused');
  expect(occurrences(await tab.page.locator('body').innerText(), error)).toBe(1);
  expect(occurrences(await exported(), error)).toBe(1);
  await team.resume();
  await tab.reads('Back.');
  expect(await tab.count(error)).toBe(1);
});

test('the error that fails a member is in the feed once', async (context) => {
  const error = 'No such model.';
  const { tab, exported } = await watchTeam(context, {
    script: { leader: thenNotes(assign('Work.')), Worker_1: [{ status: 404, error }] },
  });
  await tab.reads('Worker_1 failed');
  expect(await tab.count(error)).toBe(1);
  expect(occurrences(await exported(), error)).toBe(1);
});

test.for(['Worker_1', 'all'])(
  'interrupted words stand above the message to %s that cut them off',
  async (to, context) => {
    const { team, tab, exported } = await watchTeam(context, {
      script: { leader: thenNotes(assign('Work.')), Worker_1: [hang('First idea.'), hang()] },
    });
    await tab.reads('First idea.');
    await team.send('Change course.', { to });
    await tab.from('Worker_1').getByText('Interrupted').waitFor();
    for (const text of [await tab.feed.innerText(), await exported()])
      expect(text.match(/First idea|Change course/g).slice(0, 2)).toEqual(['First idea', 'Change course']);
  },
);

test('the timeline and the cards call a pause a pause', async (context) => {
  const { team, tab } = await watchTeam(context, {
    script: { leader: [assign('Work.', { wait: true })], Worker_1: () => hang('At work.') },
  });
  await tab.reads('At work.');
  await tab.click('Timeline');
  await team.stop();
  await tab.agent('Worker_1').getByText('Paused').waitFor();
  const waits = (name) =>
    tab.page
      .getByRole('toolbar', { name })
      .locator('[data-kind=waiting]')
      .evaluateAll((spans) => spans.map(({ title }) => title.split(' ')[0]));
  await expect.poll(() => waits('Worker_1')).toEqual(['Paused']);
  await team.resume();
  await expect.poll(() => waits('Leader')).toEqual(['Waiting', 'Paused', 'Waiting']);
});

test('a task shows its failed checks while in progress, and says once that the check passed', async (context) => {
  const fixing = gate();
  const { tab, exported } = await watchTeam(context, {
    create: { permissions: 'unrestricted' },
    script: {
      leader: thenNotes(assign('Make it.', { check: 'test -f made' })),
      Worker_1: ['Not really.', [{ until: fixing }, call('write_file', { path: 'made', content: '' })], 'Made it.'],
    },
  });
  await tab.reads('failed the check');
  await tab.click('Tasks');
  const board = tab.region('Task board');
  await expect.poll(() => board.innerText()).toMatch(/In progress.*Check failed 1 time/s);

  fixing.open();
  const remark = 'check passed: test -f made';
  await tab.from('Worker_1').filter({ hasText: 'Result T1' }).waitFor();
  await tab.reads('passed the check of T1');
  await board.getByText('Check passed after 1 failure').waitFor();
  expect(await tab.page.getByText(remark).count()).toBe(0);
  expect(await exported()).toContain(remark);
  await tab.isAccessible();
});

test('the end of a killed command has neither terminal codes nor JSON', async (context) => {
  const { tab, exported } = await watchTeam(context, {
    create: { permissions: 'unrestricted' },
    files: { 'serve.sh': "printf '\\033]0;title\\007\\033[32mready\\033(B\\033[m\\n'; sleep 100" },
    script: { leader: thenNotes(call('run_command', { command: 'sh serve.sh', background: true })) },
  });
  await tab.reads('Noted.');
  await tab.page.getByRole('button', { name: /^Commands/ }).click();
  const output = tab.page.getByRole('list', { name: 'Background commands' }).getByText('ready');
  await expect.poll(() => output.innerText()).toBe('ready');
  await tab.click('Kill sh serve.sh');
  const notice = tab.feed.getByRole('article').filter({ hasText: 'has ended' });
  for (const text of [await notice.innerText(), await exported()]) {
    expect(text).toMatch(/has ended: sh serve\.sh\n+ready\n/);
    expect(text).not.toContain('\u001b');
  }
});
