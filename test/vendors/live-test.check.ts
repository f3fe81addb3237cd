import { expect, test } from 'vitest';
import { startWithVendors, VENDORS } from './vendors.ts';

test.for(Object.keys(VENDORS))('%s passes the test of the settings page', async (name) => {
  const calls = [VENDORS[name].team('get_word', {})];
  const reply = ({ step, raw }) => (step ? { text: `It is ${raw.match(/word-\w{8}/)?.[0]}.` } : { calls });
  const { muster } = await startWithVendors({ [name]: reply });
  const response = await muster.api('/models/test', {
    method: 'POST',
    body: JSON.stringify({ name: `agent/${name}` }),
  });
  expect(await response.json()).toMatchObject({ ok: true, message: expect.stringContaining('can call') });
});
