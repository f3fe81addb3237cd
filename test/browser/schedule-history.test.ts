import { expect, test } from 'vitest';
import { startSchedules } from '../features/schedules/support.ts';
import { call, hang } from '../support/model.ts';
import { startBrowser } from './browser.ts';

test('a history shows an answer without its Markdown, and the questions that nobody answered', async (context) => {
  const ask = call('ask', { to: 'user', question: 'Shall I close `stale` issues?' });
  const answer = '## Digest\n\n- **Three** issues are [new](https://example.test)\n- `a_b` is fixed';
  const { muster, create } = await startSchedules({ script: { leader: [ask, answer] } });
  await create();
  const { page, click, sees } = await (await startBrowser(context)).open(muster.link);
  await click('Schedules');
  await click('Run now');
  await sees('is fixed');
  const history = await page.getByRole('list', { name: 'History' }).innerText();
  expect(history).toContain('Digest · Three issues are new · a_b is fixed');
  expect(history).toContain('Nobody was there to answer: Shall I close stale issues?');
});

test('"Run now" gets past a stopped run', async (context) => {
  const { muster, create, request, runsAre } = await startSchedules({ script: { leader: [hang('So'), 'Next.'] } });
  const { runs } = await request('POST', `/${(await create()).id}/run`);
  const team = await muster.watch(runs[0].conversation);
  await team.streams('So');
  await team.stop();
  const { click, sees, button } = await (await startBrowser(context)).open(muster.link);
  await click('Schedules');
  await sees('The last run is paused');
  expect(await button('Run now').isEnabled()).toBe(true);
  await click('Run now');
  await runsAre('done', 'stopped');
});
