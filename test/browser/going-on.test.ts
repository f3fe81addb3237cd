import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { assign, gate, hang } from '../support/model.ts';
import { startTeam } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';
import { openTeam } from './open-team.ts';

test('after Resume, typing goes to the composer', async (context) => {
  const { tab, team } = await openTeam(context, { script: { leader: () => hang('Working') } });
  await team.stop();
  await tab.click('Resume');
  await expect.poll(() => tab.page.evaluate(() => document.activeElement.id)).toBe('message');
});

test('switching the model on a pause moves a failed member too, and the next one', async (context) => {
  const broken = { status: 401, error: 'Key revoked.' };
  const added = gate();
  const { muster, tab, team } = await openTeam(context, {
    script: {
      leader: ({ step, body, text }) => {
        if (step === 0) return [assign('Paint.'), { until: added }];
        if (body.model !== 'spare') return broken;
        return text.includes('Worker_2') ? 'Noted.' : [assign('Again.', { to: 'Worker_1' }), assign('Sand.')];
      },
      '*': ({ agent, body }) => (body.model === 'spare' ? `${agent} is done.` : broken),
    },
  });
  const entry = { baseUrl: muster.model.url, model: 'spare' };
  await muster.api('/models/entry', { method: 'PUT', body: JSON.stringify({ name: 'spare', entry }) });
  added.open();
  await team.event('agent.stopped', { agent: 'Worker_1', failed: true });
  await tab.choose('Model', 'spare');
  await team.until(() => muster.model.requestsOf('Worker_1')[1] && muster.model.requestsOf('Worker_2')[0]);
  const modelsOf = (agent) => muster.model.requestsOf(agent).map(({ body }) => body.model);
  expect([modelsOf('Worker_1'), modelsOf('Worker_2')]).toEqual([['scripted', 'spare'], ['spare']]);
});

test('a link that was opened too early shows its conversation once that is shared', async (context) => {
  const { open } = await startBrowser(context);
  const { muster, team } = await startTeam({ script: { leader: ['Hello.'] } });
  const tab = await open((await invite(muster, 'Vera', 'viewer')).link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.button('See what is shared').waitFor();
  await team.request('share', { shared: true });
  await tab.reads('Hello.');
});
