import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { assign, call, gate, hang, thenNotes } from '../../support/model.ts';
import { MUSTER, prepare, roleFile, startMuster } from '../../support/muster.ts';

/** The official client on `muster mcp`. Anything but protocol on stdout fails the test. */
async function editor({ folders, environment }, { args = [], onForm, ...options } = {}) {
  const client = new Client(
    { name: 'editor', version: '1' },
    { capabilities: onForm ? { elicitation: {} } : {}, ...options },
  );
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  const faults = [];
  client.onerror = (error) => /unknown token/.test(error.message) || faults.push(error.message);
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [MUSTER, ...folders, 'mcp', ...args],
      env: environment,
      stderr: 'ignore',
    }),
  );
  onTestFinished(async () => {
    await client.close();
    expect(faults).toEqual([]);
  });
  const use = async (name, fields, more) =>
    (await client.callTool({ name, arguments: fields }, more)).structuredContent;
  return { client, use };
}

test('a task is handed over, reports progress and is followed up, and the data folder is free in between', async () => {
  const place = await prepare({
    script: { leader: [assign('Count', { wait: true }), 'There are 3.', 'Still 3.'], Worker_1: ['3'] },
  });
  const { client, use } = await editor(place, { versionNegotiation: { mode: 'auto' } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['run_task', 'follow_up', 'check_task', 'stop_task']);

  const steps = [];
  const onprogress = (step) => steps.push(step);
  const result = await client.callTool({ name: 'run_task', arguments: { task: 'How many?' } }, { onprogress });
  const { conversation } = result.structuredContent;
  expect(result.content.map(({ text }) => text)).toEqual(['There are 3.', `Conversation ${conversation}: idle.`]);
  expect(steps.map(({ message }) => message)).toContain('leader → Worker_1 (task): Count');
  expect(steps.map(({ progress }) => progress)).toEqual(steps.map((_, index) => index + 1));

  await expect.poll(() => existsSync(join(place.data, 'server.json'))).toBe(false);
  expect(await use('follow_up', { conversation, message: 'Sure?' })).toMatchObject({ answer: 'Still 3.' });
  expect(place.model.requests.at(-1).text).toContain('There are 3.');
  const unknown = await client.callTool({ name: 'check_task', arguments: { conversation: 'none' } });
  expect(unknown).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/no conversation/i) }] });
});

test('work that is not awaited can be looked at, stopped and continued', async () => {
  const finish = gate();
  const place = await prepare({ script: { leader: [hang('Thinking'), { text: 'Done.', until: finish }] } });
  const { use } = await editor(place);
  const { conversation } = await use('run_task', { task: 'Go', wait: false });
  await expect.poll(() => place.model.requests.length).toBe(1);
  expect(await use('check_task', { conversation })).toMatchObject({ agents: [{ name: 'leader', state: 'working' }] });
  expect(await use('stop_task', { conversation })).toMatchObject({ state: 'paused' });
  expect(await use('follow_up', { conversation, message: 'Go on', wait: false })).toMatchObject({ state: 'working' });
  finish.open();
  await expect.poll(() => use('check_task', { conversation })).toMatchObject({ state: 'idle', answer: 'Done.' });
});

test('on a running server, cancelling a call or leaving stops its team', async () => {
  const muster = await startMuster({ script: { leader: () => hang('Thinking') } });
  const { client, use } = await editor(muster);
  const { requests } = muster.model;
  const cancel = new AbortController();
  const cancelled = use('run_task', { task: 'One' }, { signal: cancel.signal }).catch(() => {});
  await expect.poll(() => requests.length).toBe(1);
  await use('run_task', { task: 'Two', wait: false });
  await expect.poll(() => requests.length).toBe(2);
  cancel.abort();
  await cancelled;
  await expect.poll(() => requests.map(({ aborted }) => aborted)).toEqual([true, false]);
  await client.close();
  await expect.poll(() => requests[1].aborted).toBe(true);
  const { conversations } = await (await muster.api('/conversations')).json();
  expect(conversations.map(({ state }) => state)).toEqual(['paused', 'paused']);
});

const write = (path) => call('write_file', { path, content: 'hello' });
const needsAPerson = {
  leader: thenNotes(write('a.txt'), write('b.txt'), call('ask', { to: 'user', question: 'Colour?\x1b[2J' })),
};

test('approvals and questions go to the user as forms', async () => {
  const place = await prepare({ script: needsAPerson });
  const replies = [
    { action: 'accept', content: { allow: true } },
    { action: 'decline' },
    { action: 'accept', content: { answer: 'Blue' } },
  ];
  const asked = [];
  const onForm = ({ message }) => replies[asked.push(message) - 1];
  const { use } = await editor(place, { args: ['--permissions', 'ask'], onForm });
  expect(await use('run_task', { task: 'Go' })).toMatchObject({ state: 'idle' });
  expect(asked.join('\n')).toMatch(/leader wants to use write_file.*\+hello.*b\.txt.*leader asks: Colour\?\\u\{1b\}/s);
  expect(['a.txt', 'b.txt'].map((name) => existsSync(join(place.workspace, name)))).toEqual([true, false]);
  expect(place.model.requests[3].last).toContain('Blue');
});

test('a client without forms has them refused, and cannot choose the mode', async () => {
  const place = await prepare({ script: needsAPerson });
  const { use } = await editor(place, { args: ['--permissions', 'ask'] });
  const { conversation, state, reason } = await use('run_task', { task: 'Go', permissions: 'unrestricted' });
  expect(state).toBe('idle');
  expect(reason).toMatch(/no person.*write_file \(a\.txt\).*leader asked: Colour/s);
  expect(await use('check_task', { conversation })).toMatchObject({ reason });
  expect(existsSync(join(place.workspace, 'a.txt'))).toBe(false);
  expect(place.model.requests[3].text).toMatch(/Nobody is there.*No answer will come/s);
});

test('a team that cannot go on is an error that names the cause and the conversation', async () => {
  const { client } = await editor(await prepare());
  expect(await client.callTool({ name: 'run_task', arguments: { task: 'Go' } })).toMatchObject({
    isError: true,
    structuredContent: { conversation: expect.any(String), reason: expect.stringContaining('No model is connected') },
  });
});

test('work that was not awaited and did not end well is no success, with no earlier answer for its own', async () => {
  const roles = { 'wary.md': roleFile('Wary', 'guardrails: [{on: input, pattern: apple, action: block}]') };
  const { use } = await editor(await prepare({ script: { leader: ['Plums.'] }, roles }), { args: ['--role', 'wary'] });
  const { conversation } = await use('run_task', { task: 'Name a fruit', workflow: '' });
  expect(await use('check_task', { conversation })).toMatchObject({ state: 'idle', answer: 'Plums.' });
  await use('follow_up', { conversation, message: 'And an apple?', wait: false });
  await expect
    .poll(() => use('check_task', { conversation }))
    .toEqual({ conversation, state: 'failed', reason: expect.stringContaining('blocked'), agents: expect.any(Array) });
});
