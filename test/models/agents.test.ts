import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { prepare, startMuster, startTeam } from '../support/muster.ts';

const KEY = 'key-of-an-agent-0123456789';

function install(folder, command) {
  writeFiles(folder, { [command]: '#!/bin/sh\n' });
  chmodSync(join(folder, command), 0o755);
}
const writeLibrary = ({ data }, library) => writeFiles(data, { 'models.json': JSON.stringify(library) });

test('the library lists agents, notices one being installed, and shows none of their keys', async () => {
  const PATH = tempFolder();
  const muster = await startMuster({ env: { PATH } });
  const mine = { agent: { command: '/bin/sh', args: ['--key', KEY], env: { MY_KEY: KEY, OTHER: `\${UNSET}` } } };
  writeLibrary(muster, { models: { mine } });
  const view = async () => (await muster.api('/models')).json();
  const installed = async () => (await view()).agents.filter((agent) => agent.installed).map(({ name }) => name);

  expect(await installed()).toEqual(['mine']);
  install(PATH, 'codex-acp');
  expect(await installed()).toEqual(['agent/codex', 'mine']);
  expect((await view()).agents.at(-1)).toMatchObject({ source: 'file', problem: expect.stringContaining('UNSET') });
  expect(JSON.stringify(await view())).not.toContain(KEY);
});

test('an agent’s keys are kept from other members', async () => {
  const { muster, team, model } = await startTeam({
    env: { CLAUDE_CODE_OAUTH_TOKEN: 'token-of-claude-0123456789' },
    files: { 'leak.txt': `${KEY} token-of-claude-0123456789` },
    script: { leader: ['Ready.', call('read_file', { path: 'leak.txt' }), 'Read.'] },
  });
  await team.reaches('idle');
  writeLibrary(muster, { models: { mine: { agent: { command: 'mine', env: { MY_KEY: KEY } } } } });
  await muster.api('/models');
  await team.send('Read it');
  await team.event('round.finished', { text: 'Read.' });
  expect(model.requests.at(-1).last).toContain('[redacted secret] [redacted secret]');
});

test('muster check names the agents that are installed, and those that are wanted and are not', async () => {
  const PATH = tempFolder();
  install(PATH, 'gemini');
  const place = await prepare({ env: { PATH } });
  writeLibrary(place, { default: 'agent/claude', models: { mine: { agent: { command: 'my-agent' } } } });
  const { stdout } = await place.launch(['check']).ended;
  expect(stdout.split('\n').filter((line) => /The (agent|model)/.test(line))).toEqual([
    expect.stringMatching(/^missing .*agent\/claude.*npm install -g @agentclientprotocol\/claude-agent-acp/),
    'ok      The agent agent/gemini (gemini)',
    expect.stringMatching(/^missing .*my-agent was not found/),
  ]);
});
