import { expect, test } from 'vitest';
import { givenServer, readOnly, smallServer, startWith } from '../features/mcp/support.ts';
import { startAgent, startSite } from '../features/web/support.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

test('a host is reached only once it is allowed, and then for the whole conversation', async (context) => {
  const { open } = await startBrowser(context);
  const site = await startSite({ '/a': '<p>First page.</p>', '/b': '<p>Second page.</p>' });
  const fetches = ['/a', '/b'].map((path) => call('web_fetch', { url: site.at('docs.test', path) }));
  const { muster, team } = await startAgent({ script: { leader: [...fetches, 'Both are read.'] } });
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.say('Look it up');

  const card = tab.region('Surfer wants to reach a host');
  await card.getByText(site.at('docs.test', '/a')).waitFor();
  await expect.poll(() => card.getByRole('listitem').innerText()).toMatch(/^Reach docs\.test/);
  expect(site.hits).toEqual([]);
  await tab.isAccessible();
  await tab.click('Allow for this conversation');
  await tab.reads('Both are read.');
  expect(site.hits.map(({ url }) => url)).toEqual(['/a', '/b']);
  expect(team.all('approval.requested')).toHaveLength(1);
});

test('an MCP tool shows its arguments, runs only when it is allowed, and has its question shown whole', async (context) => {
  const { open } = await startBrowser(context);
  const shed = smallServer();
  const asks = {
    message: 'Sweep these too?\n1. Ashes\n2. Embers',
    requestedSchema: { type: 'object', properties: { sure: { type: 'boolean' } } },
  };
  const muster = await startWith({ shed: shed.entry, yard: givenServer([readOnly('sweep', { asks })]) });
  for (const server of ['shed', 'yard']) await muster.connectTo(server);
  const burning = ['letters', 'leaves'].map((what) => call('mcp__shed__burn', { what }));
  const team = await muster.begin([...burning, call('mcp__yard__sweep')]);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  const burnt = () => shed.log().filter((line) => line === 'tools/call burn');

  const card = tab.region('Worker wants to use an MCP tool');
  await card.getByText('letters').waitFor();
  await tab.isAccessible();
  await tab.button('Refuse').dblclick({ delay: 150 });
  await card.getByText('leaves').waitFor();
  expect(burnt()).toEqual([]);
  await tab.click('Allow');
  await tab.needsYou.getByRole('listitem').getByText('Embers').waitFor();
  await tab.needsYou.getByRole('button', { name: 'Yes' }).click();
  await tab.reads('Done.');
  expect(burnt()).toHaveLength(1);
  await tab.click(/^shed burn Allowed/);
  await tab.reads('Burnt');
});

test('a proposed schedule shows the task that would run', async (context) => {
  const { open } = await startBrowser(context);
  const schedule = { name: 'Nightly', task: 'Sweep the yard', when: '0 2 * * *' };
  const muster = await startMuster({ script: { leader: [call('schedule', schedule), 'It is set.'] } });
  const tab = await open(muster.link);
  await tab.say('Keep it tidy');
  for (const text of [...Object.values(schedule), 'will run unattended']) await tab.needsYou.getByText(text).waitFor();
  await tab.click('Approve');
  await tab.reads('It is set.');
});
