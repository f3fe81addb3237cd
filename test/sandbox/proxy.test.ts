import dns from 'node:dns/promises';
import { expect, test, vi } from 'vitest';
import { Settings } from '../../shared/settings.ts';
import { needs } from '../support/programs.ts';
import { setUp } from '../tools/harness.ts';
import { hostServer } from './support.ts';

// The name service is the outside world here: every name leads to the test's own server.
const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }]);

test.for([
  ['a listed name passes', 'app.example.test', [], [], 1],
  ['an unlisted name is not even looked up', 'other.test', [], ['host'], 0],
  ['an allowed name that leads to a private address asks again', 'other.test', ['host'], ['host', 'private-host'], 0],
  ['so does one that only a wildcard lists', '*.example.test', [], ['private-host'], 0],
  ['with both approvals it passes', 'other.test', ['host', 'private-host'], ['host', 'private-host'], 1],
])('%s', async ([, listed, allowed, expected, reached], context) => {
  needs(context, 'bwrap');
  needs(context, 'curl');
  lookup.mockClear();
  const { port, requests } = await hostServer();
  const settings = Settings.parse({ hosts: [`${listed}:${port}`] });
  const { call } = setUp({}, { host: { settings: () => settings }, scope: { permissions: 'workspace' } });
  const asked = [];
  async function consent({ kind }) {
    asked.push(kind);
    if (!allowed.includes(kind)) throw new Error('Refused.');
  }
  await call('run_command', { command: `curl -s app.example.test:${port}` }, { consent });
  expect([asked, requests.length]).toEqual([expected, reached]);
  expect(lookup).toHaveBeenCalledTimes(expected.join() === 'host' ? 0 : 1);
});
