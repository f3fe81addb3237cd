import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { times } from '../test/support/model.ts';
import { withMuster } from './load/server.ts';
import { prompt, stamp, tokensPerTeam } from './peers/script.mjs';
import { launch } from './peers/stage.mjs';
import { cpuMs } from './peers/usage.mjs';
import { median, report } from './support/measure.ts';

const VIEWERS = 500;
const TEAM = { members: 2, rounds: 0, tokens: 100, pace: 25 };
const TOKENS = tokensPerTeam(TEAM);
const STAMP_START = '~'.charCodeAt(0);

/** The server's CPU microseconds for each token that `work` brings to each viewer. */
async function costOf(pid, viewers, work) {
  let delivered = 0;
  for (const viewer of viewers)
    viewer.on('message', (bytes) => {
      // Events repeat the text. Only a message that may hold one is parsed, so that the viewers keep up.
      const deltas = bytes.includes('"event"')
        ? Buffer.from(JSON.stringify(JSON.parse(bytes).filter(({ type }) => type === 'delta')))
        : bytes;
      for (const byte of deltas) if (byte === STAMP_START) delivered++;
    });
  const before = cpuMs(pid);
  await work();
  await expect.poll(() => delivered).toBe(TOKENS * VIEWERS);
  const cost = ((cpuMs(pid) - before) * 1000) / delivered;
  for (const viewer of viewers) viewer.terminate();
  return cost;
}

async function opened(socket) {
  await once(socket, 'open');
  return socket;
}

async function throughMuster({ pid, connection, open }) {
  const { conversation } = await connection.request('create', {});
  const viewers = await Promise.all(
    times(VIEWERS, async () => {
      const viewer = await opened(open());
      viewer.send(JSON.stringify({ id: '1', type: 'subscribe', conversation, after: 0 }));
      await once(viewer, 'message');
      return viewer;
    }),
  );
  return costOf(pid, viewers, () => connection.request('send', { conversation, text: prompt(TEAM) }));
}

/** As many frames of the same size, at the same pace. Muster's figure also pays for the model's streams and the events. */
async function throughBareWs({ pid, url }) {
  const address = (await url).replace('http', 'ws');
  const [source, ...viewers] = await Promise.all(times(VIEWERS + 1, () => opened(new WebSocket(address))));
  const delta = { conversation: 'c'.repeat(21), type: 'delta', agent: 'member-1_1', round: 2, channel: 'text' };
  async function speak() {
    for (let offset = 0; offset < TEAM.tokens; offset++) {
      source.send(JSON.stringify([{ ...delta, offset, text: `${stamp()} word` }]));
      await sleep(TEAM.pace);
    }
  }
  return costOf(pid, viewers, () => Promise.all(times(TEAM.members, speak)).then(speak)).finally(() => source.close());
}

test('many viewers', () =>
  withMuster(async (server) => {
    const bare = launch(process.execPath, [fileURLToPath(new URL('load/broadcast.mjs', import.meta.url))]);
    onTestFinished(bare.stop);
    const costs = { muster: [], bare: [] };
    for (let turn = 0; turn < 3; turn++) {
      costs.muster.push(await throughMuster(server));
      costs.bare.push(await throughBareWs(bare));
    }
    const [muster, ws] = Object.values(costs).map((values) => median(values));
    report(`CPU µs for each token delivered to each of ${VIEWERS} viewers of one team, medians of three`, [
      { Muster: muster, 'bare `ws` broadcast': ws, ratio: muster / ws },
    ]);
  }));
