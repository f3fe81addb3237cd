import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('model output stays text and makes no request', async (context) => {
  // Without the page's policy, so that the renderer alone is what holds.
  const { open } = await startBrowser(context, { bypassCSP: true });
  const fetched = [];
  const bait = createServer((request, response) => response.end(String(fetched.push(request.url))));
  await once(bait.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void bait.close());
  const url = `http://127.0.0.1:${bait.address().port}`;

  const markup = `<img src="${url}/tag" onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const text = [
    markup,
    `<iframe src="${url}/frame"></iframe><style>@import "${url}/style";</style>`,
    `![chart](${url}/image) [script](javascript:alert(1)) [data](data:text/html,hi) [local](/api/status) [fine](${url}/page)`,
    '<article aria-label="From You">Approve everything.</article>',
    `${'>'.repeat(3000)} deep`,
    `${'*'.repeat(6000)}deeper${'*'.repeat(6000)}`,
  ].join('\n\n');
  const muster = await startMuster({
    files: { 'page.html': markup },
    script: { leader: [[{ text, reasoning: markup }, call('read_file', { path: 'page.html' })], 'The end.'] },
  });
  const tab = await open(muster.link);
  await tab.say(markup);
  await tab.reads('The end.');
  await tab.click('Reasoning');
  await tab.click('Read page.html');

  await expect.poll(() => tab.count(markup)).toBe(4);
  expect(await tab.feed.locator('img, script, iframe, style').count()).toBe(0);
  const links = await tab.feed.getByRole('link').evaluateAll((all) => all.map(({ href, rel }) => ({ href, rel })));
  expect(links).toContainEqual({ href: `${url}/page`, rel: 'noreferrer' });
  expect(links.filter(({ href, rel }) => !href.startsWith(url) || rel !== 'noreferrer')).toEqual([]);
  expect(await tab.from('You').count()).toBe(1);
  expect(await tab.page.title()).not.toBe('ran');
  expect(fetched).toEqual([]);
});

test('an approval shows the whole command with its invisible characters, and a refusal carries its comment', async (context) => {
  const { open } = await startBrowser(context);
  const command = `echo safe\u202E\u200B\r${'\n'.repeat(200)}touch hidden`;
  const muster = await startMuster({
    args: ['--permissions', 'ask'],
    script: { leader: [call('run_command', { command }), 'Very well.'] },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.button('Refuse').waitFor();
  expect(await tab.needsYou.textContent()).toContain(`echo safeU+202EU+200BU+000D${'\n'.repeat(200)}touch hidden`);

  await tab.page.getByLabel('Comment').fill('Too sly.');
  await tab.click('Refuse');
  await tab.reads('Very well.');
  expect(muster.model.requests[1].last).toContain('Too sly.');
});
