import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser, UNREACHABLE } from './browser.ts';

test('the link’s token leaves the address bar and is in no URL or cookie, and its workspace is used', async (context) => {
  const { open, profile } = await startBrowser(context);
  const urls = [];
  profile.on('request', (request) => urls.push(request.url()));
  const muster = await startMuster({
    env: { MUSTER_TOKEN: 'odd+token&with=signs/0123' },
    script: { leader: ['Hello.'] },
  });
  const workspace = tempFolder();
  const tab = await open(`${muster.link}&workspace=${encodeURIComponent(workspace)}`);
  await tab.sees(workspace);
  expect(tab.page.url()).toBe(`${muster.url}/`);

  await tab.page.reload();
  await tab.say('Go');
  await tab.reads('Hello.');
  await tab.page.getByRole('complementary', { name: 'Team' }).getByTitle(workspace).waitFor();
  await (await open(muster.url)).sees(muster.workspace);
  expect(await profile.cookies()).toEqual([]);
  expect(urls.filter((url) => url.split('#')[0].includes('signs'))).toEqual([]);
});

test('a missing, wrong or replaced token gets a screen that takes the right link', async (context) => {
  const { open } = await startBrowser(context, { expected: new RegExp(`status of 401|${UNREACHABLE.source}`) });
  const muster = await startMuster();
  const tab = await open(muster.url);
  await tab.sees('no access token yet');
  await tab.page.evaluate(() => location.assign('#token=wrong'));
  await tab.sees('did not accept the access token');

  await tab.page.getByLabel('Link or token').fill(muster.link);
  await tab.click('Continue');
  await tab.sees('Welcome to Muster');

  muster.environment.MUSTER_TOKEN = 'another-token-0123456789';
  await muster.restart();
  await tab.sees('did not accept the access token');
});
