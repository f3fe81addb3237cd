import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startMuster, startTeam } from '../../support/muster.ts';

const HEADER = '{"muster":"conversation","format":1}\n';
const importing = async (muster, body) => (await muster.api('/conversations/import', { method: 'POST', body })).json();
const peakMegabytes = ({ process }) =>
  /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${process.child.pid}/status`, 'utf8'))[1] / 1024;

test.runIf(process.platform === 'linux').each([
  ['blank lines', () => '\n'.repeat(30e6), 'holds no conversation'],
  ['short lines', () => 'ab\n'.repeat(10e6), 'not JSON Lines'],
  ['one JSON document', () => `[${'{},'.repeat(10e6)}{}]`, 'not JSON Lines'],
  [
    'a line of tiny values',
    () => `${HEADER}[${'{},'.repeat(10e6)}{}]`,
    'Line 2 cannot be imported: it holds more values',
  ],
  ['an endless line', () => `${HEADER}"${'a'.repeat(120e6)}`, 'Line 2 cannot be imported: it is longer'],
])('a large import of %s is refused in little memory', async (_, file, words) => {
  const muster = await startMuster({ newProcess: true });
  const before = peakMegabytes(muster);
  const { error } = await importing(muster, file());
  expect(peakMegabytes(muster) - before).toBeLessThan(200);
  expect(error.message).toContain(words);
});

test('a long event with many commas and quotes imports whole, and blank lines count towards the number of a bad one', async () => {
  const text = '["é",{'.repeat(60_000);
  const { muster, team } = await startTeam({ script: { leader: [text] } });
  await team.event('round.finished');
  const file = await (await muster.api(`/conversations/${team.conversation}/export?format=jsonl`)).text();
  const copy = await muster.watch((await importing(muster, file)).conversation);
  expect((await copy.event('round.finished')).text).toBe(text);
  expect((await importing(muster, `\r\n${HEADER}\r\r\n \nwrong`)).error.message).toContain('Line 6 ');
});
