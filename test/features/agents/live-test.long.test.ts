import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addStandIn, shell, startWithStandIn } from '../../support/agents.ts';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { prepare } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

test('muster check --live starts an agent, refuses its own calls, and sees it use a tool of the team', async (context) => {
  needs(context, 'bwrap');
  const TMPDIR = tempFolder();
  const place = await prepare({
    env: { TMPDIR },
    script: { '*': [shell('touch a'), call('get_word'), ({ last }) => `It is ${last}`] },
  });
  addStandIn(place);
  const { stdout, code } = await place.launch(['check', '--live', 'stand-in']).ended;
  expect(stdout).toMatch(
    /ok +Start: .* in the sandbox\.\nok +Reply: .*\nok +Team tools: .*\nok +The test used .*cost unknown/,
  );
  expect(code).toBe(0);
  expect(place.model.requests[1].last).toBe('Not allowed.');
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith('muster-agent-'))).toEqual([]);
});

test('the test says at which step an agent fails, and why', async (context) => {
  const muster = await startWithStandIn(context, { script: { '*': ['I have no tools.'] } });
  const send = async (method, path, body) => (await muster.api(path, { method, body: JSON.stringify(body) })).json();
  const lastStep = async (name) => (await send('POST', '/models/test', { name })).steps.at(-1);
  const failed = (name, words) => ({ name, status: 'failed', message: expect.stringMatching(words) });

  expect(await lastStep('stand-in')).toEqual(failed('Team tools', /called none.*I have no tools/));
  await send('PUT', '/models/agent', { name: 'absent', agent: { command: 'no-such-agent' } });
  expect(await lastStep('absent')).toEqual(failed('Start', /no-such-agent was not found/));
  await send('PUT', '/models/agent', { name: 'chatty', agent: { command: 'sh', args: ['-c', 'echo Hello; sleep 9'] } });
  expect(await lastStep('chatty')).toEqual(failed('Start', /not the protocol: Hello/));
});
