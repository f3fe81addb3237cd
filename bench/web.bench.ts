import { test } from 'vitest';
import { call, times } from '../test/support/model.ts';
import { needs } from '../test/support/programs.ts';
import { refOf, serve, startSite } from '../test/web/support.ts';
import { medianTime, report, runTurn, startMeasured } from './support/measure.ts';

const section = (index) =>
  `<h2>Part ${index}</h2><p>${'Some words of a long article, with commas. '.repeat(22)}<a href="/${index}">More</a></p>`;
const article = (kilobytes) => `<html><body><article>${times(kilobytes, section).join('')}</article></body></html>`;

test('the web tools', async (context) => {
  needs(context, 'chromium');
  const results = times(8, (index) => ({ url: `https://example.com/${index}`, title: 'A result', content: 'Words' }));
  const site = await startSite({
    '/search': serve('application/json', JSON.stringify({ results })),
    '/50': article(50),
    '/1000': article(1000),
    '/app': `<button onclick="this.textContent = 'Count ' + Math.random()">Count</button>${article(10)}`,
  });
  let planned;
  let told;
  const leader = ({ last }) => {
    told = last;
    return planned.shift() ?? 'Done.';
  };
  const muster = await startMeasured({
    script: { leader },
    settings: { search: { provider: 'searxng', url: site.at('127.0.0.1') } },
    env: { MUSTER_CONTEXT_WINDOW: '100000000' },
  });
  const connection = muster.connect();
  const rows = [];
  let conversation;
  const renew = async () => {
    ({ conversation } = await connection.request('create', { role: 'worker', permissions: 'unrestricted' }));
  };
  async function measure(name, count, tool, args) {
    let ms;
    const { cpuMs, rssMB } = await muster.measure(async () => {
      ms = await medianTime(count, () => {
        planned = [call(tool, typeof args === 'function' ? args() : args)];
        return runTurn(connection, conversation, 'Go');
      });
    });
    rows.push({ call: name, 'median ms': ms, 'server CPU ms': cpuMs / count, 'server RSS MB': rssMB });
  }

  for (const [name, count, tool, args] of [
    ['a turn with team_status, for comparison', 9, 'team_status', {}],
    ['web_search', 9, 'web_search', { query: 'words' }],
    ['web_fetch, JSON', 9, 'web_fetch', { url: site.at('127.0.0.1', '/search') }],
    ['web_fetch, the first page', 1, 'web_fetch', { url: site.at('127.0.0.1', '/50') }],
    ['web_fetch, 50 KB of HTML', 9, 'web_fetch', { url: site.at('127.0.0.1', '/50') }],
    ['web_fetch, 1 MB of HTML', 3, 'web_fetch', { url: site.at('127.0.0.1', '/1000') }],
  ]) {
    await renew();
    await measure(name, count, tool, args);
  }
  await renew();
  const open = { action: 'open', url: site.at('127.0.0.1', '/app') };
  await measure('browser, the first open', 1, 'browser', open);
  await measure('browser, open', 5, 'browser', open);
  await measure('browser, click', 5, 'browser', () => ({ action: 'click', ref: refOf(told, 'Count') }));
  await measure('browser, screenshot', 5, 'browser', { action: 'screenshot' });
  report('A turn of one web call against a loopback server, with two model replies of no delay', rows);
});
