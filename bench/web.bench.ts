import { test } from 'vitest';
import { refOf, serve, startSite } from '../test/features/web/support.ts';
import { times } from '../test/support/model.ts';
import { needs } from '../test/support/programs.ts';
import { converse, startCaller } from './support/drive.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

const section = (index) =>
  `<h2>Part ${index}</h2><p>${'Some words of a long article, with commas. '.repeat(22)}<a href="/${index}">More</a></p>`;

/** Each row is a whole turn with one call, against a loopback server. */
test('the web tools', async (context) => {
  needs(context, 'chromium');
  await tenfold('KB in a page', 50, async (kilobytes, note) => {
    const results = times(kilobytes, (index) => ({
      url: `https://example.com/${index}`,
      title: 'A result',
      content: 'Some words'.repeat(95),
    }));
    const article = `<html><body><article>${times(kilobytes, section).join('')}</article></body></html>`;
    const site = await startSite({
      '/search': serve('application/json', JSON.stringify({ results })),
      '/article': article,
      '/app': `<button onclick="this.textContent = 'Count ' + Math.random()">Count</button>${article}`,
    });
    const at = (path) => site.at('127.0.0.1', path);
    const muster = await startCaller({ settings: { search: { provider: 'searxng', url: at() } } });
    const team = await converse(muster, { role: 'worker', permissions: 'unrestricted' });
    const [page, open] = [{ url: at('/article') }, { action: 'open', url: at('/app') }];
    for (const [action, count, tool, args] of [
      ['web_search', 5, 'web_search', { query: 'words' }],
      ['web_fetch, JSON', 5, 'web_fetch', { url: at('/search') }],
      ['web_fetch, the first HTML', 1, 'web_fetch', page],
      ['web_fetch, HTML', 3, 'web_fetch', page],
      ['browser, the first open', 1, 'browser', open],
      ['browser, open', 3, 'browser', open],
      ['browser, click', 3, 'browser', () => ({ action: 'click', ref: refOf(muster.told, 'Count') })],
      ['browser, screenshot', 3, 'browser', { action: 'screenshot' }],
    ])
      note(action, 'WebSocket', await muster.callCost(tool, args, { team, count }));
    await muster.kill('SIGTERM');
    const debug = ['roles', 'debug', 'worker', '--permissions', 'unrestricted', '--tool', 'web_fetch'];
    note('web_fetch, HTML', 'terminal', await commandCost(muster, [...debug, '--params', JSON.stringify(page)]));
  });
});
