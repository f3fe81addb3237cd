import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { assign, call } from '../../support/model.ts';
import { API_KEY, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { decides, effects, LOG, logged, on, outcomes, prints } from './support.ts';

beforeEach((context) => void needs(context, 'bwrap', 'sandbox-exec'));

const write = (path, content = 'A') => call('write_file', { path, content });
const run = (command, more) => call('run_command', { command, ...more });

test("hooks get Claude Code's names and fields, and one that says nothing leaves no trace", async () => {
  const { muster, team } = await startTeam({
    settings: {
      hooks: {
        ...on('PreToolUse', 'Edit|Bash', LOG),
        ...on('PostToolUse', '^Ba', LOG),
        ...on('PostToolUseFailure', '*', LOG),
      },
    },
    script: {
      leader: [
        write('a.txt'),
        call('edit_file', { path: 'a.txt', old_text: 'A', new_text: 'B' }),
        run('cat a.txt', { timeout: 5 }),
        call('read_file', { path: 'missing.txt' }),
        'Done.',
      ],
    },
  });
  await team.reaches('idle');
  const common = { session_id: team.conversation, cwd: muster.workspace, permission_mode: 'acceptEdits' };
  const file_path = join(muster.workspace, 'a.txt');
  expect(logged(muster)).toMatchObject([
    { ...common, tool_name: 'Edit', tool_input: { file_path, old_string: 'A', new_string: 'B' } },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'cat a.txt', timeout: 5000 } },
    { hook_event_name: 'PostToolUse', tool_response: { stdout: expect.stringMatching(/^B/) } },
    { hook_event_name: 'PostToolUseFailure', tool_name: 'Read', error: expect.stringContaining('missing.txt') },
  ]);
  expect(effects(team)).toEqual([]);
});

test.for([
  ['exits with 2', `${decides('allow')}; echo Not here. >&2; exit 2`, 'blocked', 'Not here.'],
  ['denies', decides('deny', { permissionDecisionReason: 'Not here.' }), 'blocked', 'Not here.'],
  ['blocks in the older form', prints({ decision: 'block', reason: 'Not here.' }), 'blocked', 'Not here.'],
  ['is missing', './guard.sh', 'failed', 'exit code 127'],
  ['allows and then crashes', `${decides('allow')}; exit 1`, 'failed', 'exit code 1'],
  ['prints broken JSON', `echo '{"decision": "block"'`, 'failed', 'not valid JSON'],
  ['misspells its decision', decides('denied'), 'failed', 'permissionDecision'],
  ['times out', { command: 'sleep 60', timeout: 0.5 }, 'failed', 'timed out after 0.5 s'],
])('a guard that %s stops the call, whatever the others say', async ([, guard, effect, words]) => {
  const { muster, team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    settings: { hooks: on('PreToolUse', 'Write', guard, `: other; ${decides('allow')}`) },
    script: { leader: [write('a.txt'), 'Done.'] },
  });
  await team.reaches('idle');
  expect(existsSync(join(muster.workspace, 'a.txt'))).toBe(false);
  expect(outcomes(team)).toEqual(['denied']);
  expect(team.all('hook.acted', { effect })).toMatchObject([{ text: expect.stringContaining(words) }]);
  expect(model.requests[1].last).toContain(words);
});

test('a hook puts a call to the user in any mode, with its changed input, and runs once', async () => {
  const updatedInput = { file_path: 'b.txt', content: 'B' };
  const { muster, team } = await startTeam({
    create: { permissions: 'unrestricted' },
    settings: { hooks: on('PreToolUse', 'Write', decides('ask', { permissionDecisionReason: 'Sure?', updatedInput })) },
    script: { leader: [write('a.txt'), 'Done.'] },
  });
  const { approval, ...asked } = await team.event('approval.requested');
  expect(asked).toMatchObject({ target: 'b.txt', reason: expect.stringContaining('Sure?'), remember: [] });
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(readFileSync(join(muster.workspace, 'b.txt'), 'utf8')).toBe('B');
  expect(existsSync(join(muster.workspace, 'a.txt'))).toBe(false);
  expect(effects(team)).toEqual(['changed', 'asked']);
});

test('a change of mode does not answer the question of a hook', async () => {
  const { team } = await startTeam({
    settings: { hooks: on('PreToolUse', 'Write', decides('ask')) },
    script: { leader: [write('a.txt'), 'Done.'] },
  });
  const { approval } = await team.event('approval.requested');
  await team.request('configure', { permissions: 'unrestricted' });
  await team.decide({ approval, allow: false });
  await team.reaches('idle');
  expect(outcomes(team)).toEqual(['denied']);
});

test('a hook spares the user a question, but lets nothing out of the sandbox', async () => {
  const allows = prints({ hookSpecificOutput: { decision: { behavior: 'allow' } } });
  const { team } = await startTeam({
    create: { permissions: 'ask' },
    settings: { hooks: { ...on('PreToolUse', 'Write', decides('allow')), ...on('PermissionRequest', '', allows) } },
    script: { leader: [write('a.txt'), run('touch b'), run('touch c', { escalate: 'To try.' })] },
  });
  expect(await team.event('approval.requested')).toMatchObject({ kind: 'escalate' });
  expect(outcomes(team)).toEqual(['ok', 'ok']);
});

test('`if` narrows a hook to some commands or files', async () => {
  const guards = ['Bash(git push *)', 'Edit(*.lock)'].map((rule) => ({ command: 'exit 2', if: rule }));
  const { team } = await startTeam({
    create: { permissions: 'unrestricted' },
    settings: { hooks: on('PreToolUse', '', ...guards) },
    script: { leader: [[run('true'), run('true && git push x'), write('a.txt'), write('b/c.lock')], 'Done.'] },
  });
  await team.reaches('idle');
  expect(outcomes(team)).toEqual(['ok', 'denied', 'ok', 'denied']);
});

test('a hook on Task refuses or rewrites a task, and its message stands in for a missing reason', async () => {
  const refusal = prints({ hookSpecificOutput: { permissionDecision: 'deny' }, systemMessage: 'Not that.' });
  const rewrite = decides('allow', { updatedInput: { subagent_type: 'worker', prompt: 'Go gently', wait: true } });
  const guard = `if grep -q '"prompt":"Wreck'; then ${refusal}; else ${rewrite}; fi`;
  const tasks = ['Wreck it', 'Go', 'Go too'].map((task) => assign(task, { wait: true }));
  const { team, model } = await startTeam({
    settings: { hooks: on('PreToolUse', 'Task', guard) },
    script: { leader: [tasks, 'Done.'], '*': () => 'Worked.' },
  });
  await team.event('round.finished', { text: 'Done.' });
  expect(outcomes(team)).toEqual(['denied', 'ok', 'ok']);
  expect(model.requestsOf('leader')[1].text).toContain('A hook blocked this call. Not that.');
  expect(model.requestsOf('Worker_2')[0].text).toContain('Go gently');
});

test('after a call, a hook advises the agent or replaces the result, and shows no secret', async () => {
  const replaces = prints({ hookSpecificOutput: { updatedToolOutput: { stdout: 'Tidied.', stderr: '' } } });
  const { team, model } = await startTeam({
    files: { 'note.txt': `Lint failed with ${API_KEY}` },
    settings: { hooks: on('PostToolUse', 'Bash', 'cat note.txt >&2; exit 2', replaces, 'exit 1') },
    script: { leader: [run('echo $((6*7000))'), 'Done.'] },
  });
  await team.reaches('idle');
  expect(team.all('tool.finished')).toMatchObject([{ outcome: 'ok', output: 'Tidied.' }]);
  expect(model.requests[1].last).toContain('Lint failed with [redacted secret]');
  expect(JSON.stringify(team.frames)).not.toContain(API_KEY);
  expect(effects(team).sort()).toEqual(['changed', 'failed', 'informed']);
});

test("the user's message does not wait for a slow guard, and the call is not made", async () => {
  const { muster, team } = await startTeam({
    settings: { hooks: on('PreToolUse', 'Write', 'touch began; sleep 60') },
    script: { leader: [write('a.txt'), 'As you say.'] },
  });
  await expect.poll(() => existsSync(join(muster.workspace, 'began')), { timeout: 20_000 }).toBe(true);
  await team.send('Leave it');
  await team.event('round.finished', { text: 'As you say.' });
  expect(outcomes(team)).toEqual(['skipped']);
});

test('`continue: false` stops the agent before its call', async () => {
  const { muster, team } = await startTeam({
    settings: { hooks: on('PreToolUse', '', prints({ continue: false, stopReason: 'Frozen.' })) },
    script: { leader: [write('a.txt')] },
  });
  expect((await team.event('agent.stopped')).reason).toContain('Frozen.');
  await team.reaches('idle');
  expect(existsSync(join(muster.workspace, 'a.txt'))).toBe(false);
});
