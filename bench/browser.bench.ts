import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { linkTo, startBrowser } from '../test/browser/browser.ts';
import { exchanges, importEvents } from '../test/browser/journals.ts';
import { times } from '../test/support/model.ts';
import { startMuster } from '../test/support/muster.ts';
import { median, quantile, report } from './support/measure.ts';

test('the JavaScript of the first screen', async (context) => {
  const { open, profile } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Hello.'] } });
  const scripts = [];
  profile.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.body()));
  const kilobytes = async () =>
    (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000;
  const tab = await open(muster.link);
  await tab.composer.waitFor();
  const rows = [{ screen: 'start page', 'gzipped kB': await kilobytes() }];
  await tab.say('Hi');
  await tab.reads('Hello.');
  rows.push({ screen: 'a conversation', 'gzipped kB': await kilobytes() });
  report('JavaScript loaded so far', rows);
  for (const row of rows) expect(row['gzipped kB']).toBeLessThan(200);
});

test('opening a long conversation', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const { page, composer } = await open(muster.link);
  const cases = [];
  for (const events of [100, 100_000])
    cases.push({ events, conversation: await importEvents(muster, exchanges(events / 4)), timings: [] });

  /** From the change of address to the frame that shows the last reply. */
  const timeOpening = ([link, words]) =>
    new Promise((resolve) => {
      const began = performance.now();
      const look = () => {
        const last = [...document.querySelectorAll('article')].find((row) => row.textContent.includes(words));
        const shown =
          last?.checkVisibility({ visibilityProperty: true }) && last.getBoundingClientRect().top < innerHeight;
        if (shown) resolve(performance.now() - began);
        else requestAnimationFrame(look);
      };
      location.assign(link);
      look();
    });
  for (let turn = 0; turn <= 15; turn++)
    for (const { events, conversation, timings } of cases) {
      timings.push(await page.evaluate(timeOpening, [linkTo(muster, conversation), `Reply ${events / 4}.`]));
      await page.evaluate(() => location.assign('#/'));
      await page.getByRole('region', { name: 'Feed' }).waitFor({ state: 'detached' });
      await composer.waitFor();
    }
  const later = ({ timings }) => median(timings.slice(1));
  report(
    'Opening a conversation',
    cases.map((one) => ({
      events: one.events,
      'first ms': one.timings[0],
      'median of 15 more, ms': later(one),
      ratio: later(one) / later(cases[0]),
    })),
  );
});

const STREAMS = 8;
const TOKENS_A_SECOND = 100;
const TOKENS =
  'The **remainder** is lost in `split` when 端数 is left, so each of the first shares takes a cent more.\n\n'.split(
    /(?<= )/,
  );

/** A model whose leader assigns one task a stream. Members then write without end, and `sent` counts their tokens. */
async function startEndlessModel() {
  const model = { sent: 0 };
  const server = createServer(async (request, response) => {
    const body = await readText(request);
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (body.includes('Your name is leader')) {
      const assign = { name: 'assign', arguments: JSON.stringify({ to: 'worker', task: 'Write.', wait: true }) };
      send(
        { tool_calls: times(STREAMS, (index) => ({ index, id: `call_${index}`, type: 'function', function: assign })) },
        'tool_calls',
      );
      return response.end('data: [DONE]\n\n');
    }
    const began = performance.now();
    let count = 0;
    const timer = setInterval(() => {
      for (; count < ((performance.now() - began) * TOKENS_A_SECOND) / 1000; model.sent++)
        send({ content: TOKENS[count++ % TOKENS.length] });
    }, 1000 / TOKENS_A_SECOND);
    response.on('close', () => clearInterval(timer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

/** Runs in the page. A frame's work ends when a message posted from its callback arrives, which is after its paint. */
function recordFrames() {
  const record = { gaps: [], work: [], keys: [] };
  window.record = record;
  const afterPaint = (note) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = note;
    port2.postMessage(0);
  };
  let last;
  const onFrame = (at) => {
    if (window.record !== record) return;
    if (last) record.gaps.push(at - last);
    last = at;
    afterPaint(() => record.work.push(performance.now() - at));
    requestAnimationFrame(onFrame);
  };
  requestAnimationFrame(onFrame);
  window.onkeydown = ({ timeStamp }) =>
    requestAnimationFrame(() => afterPaint(() => record.keys.push(performance.now() - timeStamp)));
}

test('eight streams at 100 tokens a second', async (context) => {
  const { open } = await startBrowser(context);
  const model = await startEndlessModel();
  const muster = await startMuster({
    settings: { limits: { workingMembers: STREAMS } },
    env: { OPENAI_BASE_URL: model.url, MUSTER_MODEL: 'endless' },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await expect.poll(() => tab.feed.getByRole('button', { name: /remainder/ }).count()).toBe(STREAMS);

  // The page's own CPU time says how much room a frame has left, even on a machine that is busy with other things.
  const devtools = await tab.page.context().newCDPSession(tab.page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const cpuMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000;

  const rows = [];
  async function measure(view) {
    await tab.composer.fill('');
    await sleep(1000);
    await tab.page.evaluate(recordFrames);
    const [cpu, began, sent] = [await cpuMs(), performance.now(), model.sent];
    await tab.page.keyboard.type('Keep the tests as they are. '.repeat(3), { delay: 80 });
    const { gaps, work, keys } = await tab.page.evaluate(() => window.record);
    rows.push({
      view,
      'tokens a second': ((model.sent - sent) * 1000) / (performance.now() - began),
      frames: gaps.length,
      '% under 17 ms': (100 * gaps.filter((gap) => gap < 17).length) / gaps.length,
      'page CPU ms a frame': ((await cpuMs()) - cpu) / gaps.length,
      'due to painted p95 ms': quantile(work, 0.95),
      'key to paint p50 ms': median(keys),
      'key to paint p95 ms': quantile(keys, 0.95),
    });
  }
  await measure('feed and dock');
  await tab.click('Timeline');
  await measure('with the timeline');
  report('Frames while eight members write and the user types', rows);
});
