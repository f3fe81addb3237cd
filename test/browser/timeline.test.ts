import { expect, test } from 'vitest';
import { chartOf } from '../../client/timeline/chart.ts';
import { assign, call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';
import { exchanges, importEvents, round } from './journals.ts';

test('work is drawn to scale, and a night without any is cut short', () => {
  const events = [...round(1, { calls: [['run_command', { command: 'make' }, {}]] }), ...round(2, {})];
  const night = 8 * 3_600_000;
  const ats = [0, 5000, 5000, 65_000, night, night + 1000];
  const { lanes, breaks } = chartOf(events.map((event, index) => ({ seq: index + 1, at: ats[index], event })));
  expect(lanes.get('leader')).toMatchObject([
    { kind: 'model', from: 0, to: 5000 },
    { kind: 'tool', label: 'Run make', from: 5000, to: 65_000 },
    { kind: 'model', from: 67_000, to: 68_000, began: night },
  ]);
  expect(breaks).toEqual([66_000]);
});

test('each agent has a lane, messages cross between them, and a click goes to the feed', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: {
      leader: [assign('Look around.', { wait: true }), 'All done.'],
      Worker_1: [call('list_files', { pattern: '*' }), 'Nothing here.'],
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('All done.');
  await tab.click('Timeline');
  const lane = (name) => tab.page.getByRole('toolbar', { name });
  const kinds = (name) =>
    lane(name)
      .getByRole('button')
      .evaluateAll((spans) => spans.map((span) => span.dataset.kind));
  await expect.poll(() => kinds('Leader')).toContain('waiting');
  expect((await kinds('Worker_1')).filter((kind) => kind !== 'waiting')).toEqual(['model', 'tool', 'model']);

  const marked = tab.feed.locator('[aria-current]');
  await lane('Messages').getByRole('button', { name: 'You to Leader: Go' }).focus();
  await tab.page.keyboard.press('ArrowRight');
  await tab.page.keyboard.press('Enter');
  await marked.getByText('Look around.').waitFor();
  await lane('Worker_1').getByRole('button', { name: /^List/ }).press('Enter');
  await marked.getByRole('button', { name: 'List *' }).waitFor();
  await tab.isAccessible();
});

test('the timeline pages back through a long conversation', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, await importEvents(muster, exchanges(300))));
  await tab.click('Timeline');
  await tab.click('Earlier');
  await tab.click('You to Leader: Question 5.');
  await tab.feed.locator('[aria-current]').getByText('Question 5.').waitFor();
});
