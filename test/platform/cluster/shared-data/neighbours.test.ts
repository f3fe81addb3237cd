import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FROZEN_MS, neighboursIn, shareDataFolder } from '../../../../server/platform/data/neighbours.ts';
import { tempFolder } from '../../../support/folders.ts';

function twoServers() {
  const folder = tempFolder();
  shareDataFolder(folder);
  return [neighboursIn(folder), neighboursIn(folder)];
}

test('a server that has the folder to itself takes turns with no lock, until another shares it', async () => {
  const folder = tempFolder();
  const server = neighboursIn(folder);
  const order = [];
  const job = (name) => async () => {
    order.push(name);
    await sleep(1);
    order.push(name);
  };
  await Promise.all([server.alone('job', job('a')), server.alone('job', job('b'))]);
  expect([order, readdirSync(folder)]).toEqual([['a', 'a', 'b', 'b'], []]);

  shareDataFolder(folder);
  await Promise.all([server.alone('job', job('c')), neighboursIn(folder).alone('job', job('d'))]);
  expect(order.slice(4).join('')).toMatch(/^(ccdd|ddcc)$/);
});

test('a server that is always busy lets another have its turn', async () => {
  const [busy, other] = twoServers();
  let [inside, served] = [false, false];
  async function work() {
    inside = true;
    await sleep(2);
    inside = false;
  }
  const working = (async () => {
    while (!served) await busy.alone('job', work);
  })();
  expect(await other.alone('job', () => inside)).toBe(false);
  served = true;
  await working;
});

test('a frozen server keeps its lock, and the others give up waiting', async () => {
  // With no interval the holder shows no life.
  vi.useFakeTimers({ toFake: ['performance', 'setInterval', 'clearInterval'] });
  onTestFinished(vi.useRealTimers);
  const [frozen, other] = twoServers();
  await frozen.alone('job', async () => {
    const refused = expect(other.alone('job', () => 'ran')).rejects.toThrow('another server has stopped');
    await sleep(1);
    vi.clearAllTimers();
    vi.advanceTimersByTime(FROZEN_MS + 1);
    await refused;
  });
  expect(await other.alone('job', () => 'ran')).toBe('ran');
});
