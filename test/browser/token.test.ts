import { expect, test } from 'vitest';
import { freePort, startNginx } from '../api/people/nginx.ts';
import { tempFolder } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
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
  const conversation = tab.page.url().split('/').at(-1);
  await (await open(`${muster.link}&conversation=${conversation}`)).reads('Hello.');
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
  await tab.sees('revoked or replaced');
});

test('the page works through nginx with TLS, and outlasts a restart behind it', async (context) => {
  const programs = [needs(context, 'nginx'), needs(context, 'openssl')];
  const expected = new RegExp(`status of 502|dynamically imported module|${UNREACHABLE.source}`);
  const { open, profile } = await startBrowser(context, { ignoreHTTPSErrors: true, expected });
  const [port, inner] = [await freePort(), await freePort()];
  const url = `https://127.0.0.1:${port}`;
  startNginx(...programs, port, `http://127.0.0.1:${inner}`);
  const muster = await startMuster({
    args: ['--port', String(inner), '--public-url', url],
    script: { leader: ['Hello.', 'Still here.'] },
  });
  await expect.poll(async () => (await profile.request.get(`${url}/healthz`)).status()).toBe(200);
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Hello.');

  await muster.kill();
  await tab.sees('Offline');
  await tab.click('Changes');
  await tab.sees('That could not be shown');
  await tab.click('Conversation actions');
  await tab.click('Export as Markdown');
  await tab.sees('Muster cannot be reached');
  await muster.start();
  await tab.say('Again');
  await tab.reads('Still here.');
});
