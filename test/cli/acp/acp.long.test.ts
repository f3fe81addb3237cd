import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, call, gate, hang, thenNotes } from '../../support/model.ts';
import { prepare, startMuster } from '../../support/muster.ts';
import { startEditor } from './editor.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const eventually = (read) => expect.poll(read, { timeout: 20_000 });

test('an editor sees the team work in its folder, and another loads and continues the conversation', async () => {
  const rest = gate();
  const edit = call('edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' });
  const place = await prepare({
    files: { 'a.txt': 'old\n' },
    script: {
      leader: [
        [{ reasoning: 'Who can?', text: 'I will ', until: rest, more: 'delegate.' }, assign('Fix it', { wait: true })],
        'Fixed.',
        'Welcome back.',
      ],
      Worker_1: [call('read_file', { path: 'a.txt' }), edit, call('read_file', { path: 'none.txt' }), 'It is new.'],
    },
  });
  const path = join(place.workspace, 'a.txt');
  const editor = await startEditor(place);
  await editor.open();
  const { sessionId } = await editor.open();
  expect(editor.updates).toEqual([]);

  const turn = editor.prompt('Fix a.txt');
  await eventually(editor.text).toMatch(/I will $/);
  rest.open();
  expect(await turn).toBe('end_turn');
  expect(editor.text()).toMatch(/^I will delegate\.Fixed\.$/);
  expect(editor.text('agent_thought_chunk')).toBe('Who can?');
  expect(editor.text('user_message_chunk')).toBe('');
  expect(readFileSync(path, 'utf8')).toBe('new\n');
  expect(editor.calls()).toMatchObject([
    { title: 'assign worker', status: 'completed' },
    { title: 'Worker_1: read_file a.txt', kind: 'read', status: 'completed', locations: [{ path }] },
    { kind: 'edit', status: 'completed', content: [{ type: 'diff', path, oldText: 'old', newText: 'new' }, {}] },
    { kind: 'read', status: 'failed' },
    { title: 'Worker_1: result', content: [{ content: { text: expect.stringContaining('It is new.') } }] },
  ]);
  expect(editor.ofKind('plan').slice(-2)).toMatchObject([
    { entries: [{ content: 'Worker_1: Fix it', status: 'in_progress' }] },
    { entries: [{ status: 'completed' }] },
  ]);
  const { code, stdout } = await editor.leave();
  expect(code).toBe(0);
  for (const line of stdout.trimEnd().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0');

  const next = await startEditor(place);
  const list = async (cwd) => (await next.agent.request('session/list', { cwd })).sessions;
  expect(await list(place.workspace)).toMatchObject([{ sessionId, title: 'Fix a.txt', cwd: place.workspace }]);
  const elsewhere = tempFolder();
  expect(await list(elsewhere)).toEqual([]);
  await expect(next.load(sessionId, elsewhere)).rejects.toThrow('There is no conversation');
  await next.load(sessionId);
  const withoutKind = ({ sessionUpdate, ...fields }) => fields;
  expect(next.calls().map(withoutKind)).toEqual(editor.calls().map(withoutKind));
  expect(next.text('user_message_chunk')).toBe('Fix a.txt');
  expect(next.ofKind('plan')).toEqual(editor.ofKind('plan').slice(-1));
  await next.prompt('Again');
  expect(next.text()).toBe('I will delegate.Fixed.Welcome back.');
});

test('the mode decides what asks, and the editor allows, refuses or cancels', async () => {
  const write = (path) => call('write_file', { path, content: 'one\n' });
  const place = await prepare({
    script: {
      leader: thenNotes(write('no'), write('once'), 'Done.', write('dropped'), write('always'), write('always')),
    },
  });
  const choices = ['reject_once', 'allow_once', undefined, 'allow_always'];
  const editor = await startEditor(place, { args: ['--role', 'worker'], choose: () => choices.shift() });
  const { sessionId, modes } = await editor.open();
  expect(modes).toMatchObject({ currentModeId: 'workspace', availableModes: { length: 5 } });
  await expect(editor.agent.request('session/set_mode', { sessionId, modeId: 'wild' })).rejects.toThrow('permissions');
  await editor.agent.request('session/set_mode', { sessionId, modeId: 'ask' });

  expect(await editor.prompt('Write')).toBe('end_turn');
  expect(editor.asked[0].toolCall).toMatchObject({
    toolCallId: editor.calls()[0].toolCallId,
    content: [{ type: 'diff', path: join(place.workspace, 'no'), oldText: '', newText: 'one\n' }, {}],
  });
  expect(await editor.prompt('More')).toBe('cancelled');
  expect(await editor.prompt('Go on')).toBe('end_turn');
  expect(editor.asked).toHaveLength(4);
  const written = ['no', 'once', 'dropped', 'always'].filter((name) => existsSync(join(place.workspace, name)));
  expect(written).toEqual(['once', 'always']);
  expect(editor.calls().at(-1).status).toBe('completed');
});

test('on a running server: questions, cancelling, what is said on the page, and leaving', async () => {
  const ask = (question) => call('ask', { to: 'user', question });
  const muster = await startMuster({
    script: {
      leader: [assign('Paint', { wait: true }), 'Painted.', hang('Slowly'), 'From the page.', hang('Again')],
      Worker_1: [ask('Which colour?'), 'It is blue.'],
    },
  });
  const editor = await startEditor(muster);
  const { sessionId } = await editor.open();
  expect(await editor.prompt('Paint it')).toBe('end_turn');
  expect(editor.text()).toBe('**Worker_1:** Which colour?');
  expect(await editor.prompt('Ultramarine')).toBe('end_turn');
  expect(muster.model.requestsOf('Worker_1')[1].last).toContain('Ultramarine');
  expect(editor.text()).toBe('**Worker_1:** Which colour?Painted.');

  const turn = editor.prompt('Count');
  await eventually(editor.text).toContain('Slowly');
  await editor.cancel();
  expect(await turn).toBe('cancelled');
  await eventually(() => muster.model.requestsOf('leader')[2].aborted).toBe(true);

  const connection = muster.connect();
  await connection.request('send', { conversation: sessionId, text: 'Typed on the page' });
  const stateNow = async () => (await (await muster.api('/conversations')).json()).conversations[0].state;
  await eventually(stateNow).toBe('idle');
  editor.prompt('Once more').catch(() => {});
  await eventually(editor.text).toMatch(/SlowlyFrom the page\.Again$/);
  expect(editor.text('user_message_chunk')).toBe('Typed on the page');
  expect((await editor.leave()).code).toBe(0);
  expect(await stateNow()).toBe('paused');
});

test('a prompt’s files and images reach the model, and a background command outlives the turn', async () => {
  const command = 'until [ -e go ]; do sleep 0.05; done; touch survived';
  const place = await prepare({ script: { leader: thenNotes(call('run_command', { command, background: true })) } });
  const editor = await startEditor(place, { args: ['--role', 'worker', '--permissions', 'unrestricted'] });
  await editor.open();
  await expect(editor.prompt({ type: 'audio', mimeType: 'audio/wav', data: '' })).rejects.toThrow('takes no audio');
  await editor.prompt(
    'Compare',
    { type: 'resource_link', name: 'a b.ts', uri: `file://${place.workspace}/src/a%20b.ts` },
    'with',
    { type: 'resource', resource: { uri: `file://${place.workspace}/c.ts#L2:3`, text: 'const unsaved = 1;' } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  );
  const [{ last, raw }] = place.model.requests;
  expect(last).toContain('Compare src/a b.ts with c.ts#L2:3\n\nc.ts#L2:3:\n```text\nconst unsaved = 1;\n```');
  expect(raw).toContain('data:image/png;base64,');

  writeFiles(place.workspace, { go: '' });
  await eventually(() => existsSync(join(place.workspace, 'survived'))).toBe(true);
  expect((await editor.leave()).code).toBe(0);
});

test('errors name their cause', async () => {
  const editor = await startEditor(await prepare());
  await expect(editor.open({ cwd: 'here' })).rejects.toThrow('must be an absolute path');
  await expect(editor.load('unknown')).rejects.toThrow('There is no conversation unknown');
  await expect(editor.prompt('Hello')).rejects.toThrow('is not open');
  await editor.open();
  await expect(editor.prompt('Hello')).rejects.toThrow('No model is connected');
});
