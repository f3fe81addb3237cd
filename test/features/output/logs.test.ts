import { expect, test } from 'vitest';
import { printsOnlyLog, shortenLog } from '../../../server/features/output/logs.ts';
import { withoutTerminalCodes } from '../../../shared/transcript/screen-text.ts';
import { call, times } from '../../support/model.ts';
import { API_KEY, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

/** What the model is told after each of the calls. */
async function resultsOf(files, ...calls) {
  const { team, model } = await startTeam({
    files,
    create: { permissions: 'unrestricted' },
    script: { leader: [...calls, 'Done.'] },
  });
  await team.reaches('idle');
  return model.requests.slice(1).map(({ last }) => last);
}
const run = (command) => call('run_command', { command });
const passes = (from, count) => times(count, (index) => `\x1b[32m✓\x1b[0m handles error ${from + index}\n`).join('');
const printedByMake = (log) => ({ log, Makefile: 'test:\n\t@cat log\n' });

test('colours and the redrawing of a progress bar do not reach the model, nor does a key that a colour splits', async () => {
  const key = `${API_KEY.slice(0, 9)}\x1b[31m${API_KEY.slice(9)}`;
  const files = { log: `10%\r55%\r100%\n\x1b[1;31mred\x1b[0m\r\n${key}\n`, mac: 'line 1\rline 2\r\rline 3\r' };
  const [told, mac] = await resultsOf(files, run('cat log'), run('echo first; cat mac; echo last'));
  expect(told).toBe('100%\nred\n[redacted secret]\n[Exit code 0.]');
  expect(mac).toBe('first\nline 1\nline 2\n\nline 3\nlast\n[Exit code 0.]');
});

test.for([
  ['git', 'Receiving objects:  10% (1/10), 900.00 KiB\r', 'Receiving objects:  90% (9/10), 1.20 MiB'],
  [
    'tqdm',
    '\r  0%|    | 0/8 [00:00<?, ?it/s]\r 50%|██  | 4/8 [00:01<00:01, 3.9it/s]\r',
    '100%|████| 8/8 [00:02<00:00, 3.9it/s]',
  ],
  [
    'curl',
    '\r  0  0  0 --:--:-- --:--:-- --:--:--     0\r 40 9M 812k  0:00:05  0:00:02  0:00:03  406k\r',
    '100 9M 900k  0:00:05  0:00:05 --:--:--  1M',
  ],
  ['a spinner', '- Reading\r\x1b[K| Linking\x1b[2K\r', 'Done'],
])('the progress of %s comes in its last form', ([, earlier, last]) => {
  expect(withoutTerminalCodes(`${earlier}${last}\r\n`)).toBe(`${last}\n`);
});

test.for(['1\r2\r3', '2020,12%\r2021,13%', '1/2/2020 5\r1/3/2020 6', 'Jan 12%\rFeb 13%', '12:00:01 ok\r12:00:02 ok'])(
  'lines that end in CR are all kept: %j',
  (text) => expect(withoutTerminalCodes(text)).toBe(text.replaceAll('\r', '\n')),
);

test('a long log comes as its start, its failures and its end, and the rest is a read away', async (context) => {
  needs(context, 'make');
  const log = `${passes(1, 3000)}FAIL adds dates\n  expected 3, got 4\n${passes(3003, 3000)}6000 passed\n`;
  const [told, middle, printed] = await resultsOf(
    printedByMake(log),
    run('cd . && make test 2>&1'),
    call('read_file', { path: 'output:C1-1', offset: 16, limit: 1 }),
    run('seq 100; head -n 900 log; seq 100'),
  );
  expect(told).toContain('✓ handles error 5\n[Lines 6 to 2998 are left out.]\n✓ handles error 2999\n');
  expect(told).toMatch(/FAIL adds dates\n {2}expected 3, got 4\n.*6000 passed\n\[Read any part .* output:C1-1\.\]/s);
  expect(told.split('\n').length).toBeLessThan(100);
  expect(middle).toMatch(/^✓ handles error 16\n/);
  expect(printed).toMatch(/\n100\n\[Lines 101 to 1000 are left out\.\]\n1\n2\n/);
});

test('a log with more failures than are shown says where the others begin', async (context) => {
  needs(context, 'make');
  const [told] = await resultsOf(printedByMake(times(900, (index) => `error ${index + 1}\n`).join('')), run('make'));
  expect(told).toMatch(/error 355\n\[Lines 356 to .*begin at line 356\./s);
});

test('warnings do not crowd out the one error among them', () => {
  const warnings = times(200, (index) => `cc -Werror=format a.c\na.c:${index}: warning: unused variable\n`).join('');
  const told = shortenLog(`${warnings}b.c:7: error: nope undeclared\n${warnings}`, 'make -k', 'output:C1-1');
  expect(told).toContain('b.c:7: error: nope undeclared');
  expect(told).toContain('a.c:5: warning');
});

test('the report of a failure comes whole, up to the next test that passed', () => {
  const passed = times(150, (index) => `ok ${index}\n`).join('');
  const report = `not ok 151\n${times(80, (index) => `  + row ${index}\n`).join('')}  at a.test.js:3\n`;
  expect(shortenLog(passed + report + passed, 'node --test', 'output:C1-1')).toContain(`${report}[Lines `);
});

test.each([
  ['CI=1 npm run test:unit', true],
  ['cd api && python3 -m pytest -v', true],
  ['./gradlew build', true],
  ['npm test; cat report.txt', false],
  ['npm run dump-users', false],
  ['cat test/build.log', false],
  ['echo "$LIST"', false],
])('whether `%s` prints only a log is %s', (command, expected) => expect(printsOnlyLog(command)).toBe(expected));
