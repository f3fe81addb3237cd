import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { setUp } from '../../support/tools.ts';
import { hostServer } from './support.ts';

// The name service is the outside world here: intranet.test leads to the test's own server.
const NODE_OPTIONS = `--import=${new URL('../../features/web/pretend-internet.mjs', import.meta.url)}`;

test.for([
  ['a listed name passes', 'intranet.test', [], [], 1],
  ['an unlisted name is not even looked up', 'other.test', [], ['host'], 0],
  ['an allowed name that leads to a private address asks again', 'other.test', ['host'], ['host', 'private-host'], 0],
  ['so does one that only a wildcard lists', '*.test', [], ['private-host'], 0],
  ['with both approvals it passes', 'other.test', ['host', 'private-host'], ['host', 'private-host'], 1],
])('%s', async ([, listed, allowed, expected, reached], context) => {
  needs(context, 'bwrap');
  needs(context, 'curl');
  const { port, requests } = await hostServer();
  const LOOKUP_LOG = join(tempFolder({ lookups: '' }), 'lookups');
  const { start, team } = await setUp(
    {},
    { settings: { permissions: 'workspace', hosts: [`${listed}:${port}`] }, env: { NODE_OPTIONS, LOOKUP_LOG } },
  );
  const { finished } = await start('run_command', { command: `curl -s intranet.test:${port}` });
  for (const kind of expected) {
    const { approval } = await team.event('approval.requested', { kind });
    await team.decide({ approval, allow: allowed.includes(kind) });
  }
  await finished();
  expect([team.all('approval.requested').map(({ kind }) => kind), requests.length]).toEqual([expected, reached]);
  const lookups = readFileSync(LOOKUP_LOG, 'utf8').split('\n');
  expect(lookups.filter((name) => name === 'intranet.test')).toHaveLength(expected.join() === 'host' ? 0 : 1);
});

test('many connections to one host share a lookup', async (context) => {
  needs(context, 'bwrap');
  needs(context, 'curl');
  const { port, requests } = await hostServer();
  const LOOKUP_LOG = join(tempFolder({ lookups: '' }), 'lookups');
  const settings = { permissions: 'workspace', hosts: [`intranet.test:${port}`] };
  const { call } = await setUp({}, { settings, env: { NODE_OPTIONS, LOOKUP_LOG } });
  await call('run_command', { command: `for each in 1 2 3; do curl -s intranet.test:${port}; done` });
  expect(requests).toHaveLength(3);
  expect(readFileSync(LOOKUP_LOG, 'utf8').match(/intranet\.test/g)).toHaveLength(1);
});
