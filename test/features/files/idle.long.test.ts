import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';

/** An idle conversation that nobody watches leaves the server's memory within ten seconds. */
const UNLOADED_MS = 11_000;

test('an agent may replace its own file after the conversation has lain idle', async () => {
  const write = (content) => call('write_file', { path: 'plan.md', content });
  const muster = await startMuster({ script: { leader: [write('one'), 'Written.', write('two'), 'Replaced.'] } });
  const first = await muster.create();
  await first.send('Write it');
  await first.reaches('idle');
  await first.request('unsubscribe');
  await setTimeout(UNLOADED_MS);

  const later = await muster.watch(first.conversation);
  await later.send('Write it again');
  await later.event('round.finished', { text: 'Replaced.' });
  expect(readFileSync(join(muster.workspace, 'plan.md'), 'utf8')).toBe('two');
});
