// Completing `@…` in a large workspace, over HTTP, as the composer asks at each key.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fetchText } from './support/drive.ts';
import { quantile, report, startMeasured, time } from './support/measure.ts';

const FILES = 50_000;
const LIMIT_MS = 50;
const KEY_MS = 100;
const WORDS = ['invoice', 'customer', 'payment', 'shipping', 'account', 'report', 'catalog'];

test(`file completion in ${FILES} files`, async () => {
  const muster = await startMeasured({ script: {} });
  for (let index = 0; index < FILES; index++) {
    const folder = join(
      muster.workspace,
      `packages/package-${Math.floor(index / 500)}/src/part-${Math.floor(index / 25)}`,
    );
    if (index % 25 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${WORDS[index % WORDS.length]}-service-${index}.ts`), '');
  }
  const complete = async (query) => JSON.parse(await fetchText(muster, `/files?query=${query}`)).paths;
  await fetchText(muster, '/status');
  const first = await time(() => complete(''));

  // It takes long enough that the folder is listed again meanwhile.
  const times = [];
  for (const word of ['invoice-service-49994', 'package-77/src/part-1550', 'pkg9shipsvc', 'nothing-like-this'])
    for (let length = 1; length <= word.length; length++) {
      await sleep(KEY_MS);
      times.push(await time(() => complete(word.slice(0, length))));
    }
  const [median, p95, slowest] = [0.5, 0.95, 1].map((share) => quantile(times, share));
  report(`File completion in ${FILES} files, in ms`, [
    { 'first listing': first, keys: times.length, median, p95, slowest },
  ]);
  expect((await complete('invoice-service-49994'))[0]).toMatch(/invoice-service-49994/);
  expect(p95).toBeLessThan(LIMIT_MS);
});
