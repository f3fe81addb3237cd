import { beforeEach, expect, test } from 'vitest';
import { assign, call, thenNotes } from '../../support/model.ts';
import { prepare, roleFile, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { effects, LOG, logged, on, outcomes, prints } from './support.ts';

beforeEach((context) => void needs(context, 'bwrap', 'sandbox-exec'));

test('a start and a message add context, and a blocked message never reaches the model', async () => {
  const { team, model } = await startTeam({
    settings: {
      hooks: {
        ...on('SessionStart', 'startup', 'echo Sprint 12'),
        ...on('UserPromptSubmit', '', 'if grep -q hunter2; then echo No passwords. >&2; exit 2; fi; echo Ticket 7'),
      },
    },
    script: { leader: ['One.', 'Two.'] },
  });
  await team.reaches('idle');
  await team.send('It is hunter2');
  expect((await team.event('message.queued', { to: 'user' })).text).toContain('No passwords.');
  await team.send('Go on');
  await team.event('round.finished', { text: 'Two.' });
  expect(model.requests[0].last).toMatch(/Sprint 12.*Ticket 7/s);
  expect(model.requests[1].last).not.toContain('Sprint 12');
  expect(model.requests[1].text).not.toContain('hunter2');
});

test('a stop hook sends the leader back to work, and can read the transcript', async () => {
  const check = `input=$(cat); echo "$input" >> inputs.jsonl
    transcript=$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/' <<< "$input")
    grep '"role":"assistant"' "$transcript" | tail -1 | grep -q Tested || ${prints({ decision: 'block', reason: 'Run the tests.' })}`;
  const { muster, team, model } = await startTeam({
    settings: { hooks: on('Stop', '', check) },
    script: { leader: ['Done.', 'Tested.'] },
  });
  await team.event('result.accepted');
  expect(model.requests[1].last).toContain('Run the tests.');
  expect(logged(muster)).toMatchObject([
    { stop_hook_active: false, last_assistant_message: 'Done.' },
    { stop_hook_active: true, last_assistant_message: 'Tested.' },
  ]);
});

test('a terminal gives the reason of a stop hook once', async () => {
  const { launch } = await prepare({
    settings: { hooks: on('Stop', '', 'grep -q Tested || { echo Two tests fail. >&2; exit 2; }') },
    script: { leader: ['Done.', 'Tested.'] },
  });
  const { stderr } = await launch(['run', 'Go']).ended;
  expect(stderr).toMatch(/blocked by a Stop hook\n {2}Hook: grep/);
  expect(stderr.match(/Two tests fail/g)).toHaveLength(1);
});

test('a stop hook that is never content pauses the conversation', async () => {
  const { team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    settings: { hooks: on('Stop', '', 'echo Not yet. >&2; exit 2') },
    script: { leader: ({ step }) => `Try ${step}.` },
  });
  await team.reaches('paused');
  expect(model.requests).toHaveLength(9);
});

test("a role's hooks bind its members alone, and its Stop is theirs", async () => {
  const hooks = { ...on('PreToolUse', 'Write', 'exit 2'), ...on('Stop', '', LOG) };
  const write = call('write_file', { path: 'a.txt', content: 'A' });
  const { muster, team, model } = await startTeam({
    roles: { 'worker.md': roleFile('Worker', `hooks: ${JSON.stringify(hooks)}`) },
    settings: {
      hooks: on('SubagentStart', 'worker', prints({ hookSpecificOutput: { additionalContext: 'Use tabs.' } })),
    },
    script: { leader: thenNotes(assign('Work', { wait: true }), write), Worker_1: [write, 'Could not.'] },
  });
  await team.reaches('idle');
  expect(outcomes(team)).toEqual(['denied', 'ok', 'ok']);
  expect(model.requestsOf('Worker_1')[0].last).toContain('Use tabs.');
  expect(logged(muster)).toMatchObject([
    { hook_event_name: 'SubagentStop', agent_id: 'Worker_1', agent_type: 'worker' },
  ]);
});

test('hooks hear of a compaction, and can restore context after it', async () => {
  const full = { text: 'Long. '.repeat(9000), usage: { prompt_tokens: 10_000_000, completion_tokens: 10 } };
  const { muster, team, model } = await startTeam({
    settings: {
      hooks: {
        ...on('PreCompact', 'auto', LOG),
        ...on('PostCompact', '', LOG),
        ...on('SessionStart', 'compact', 'echo Use bun.'),
      },
    },
    script: { leader: [full, 'Two.'], summary: () => 'The story so far.' },
  });
  await team.reaches('idle');
  await team.send('Go on');
  await team.event('round.finished', { text: 'Two.' });
  expect(logged(muster)).toMatchObject([
    { hook_event_name: 'PreCompact', trigger: 'auto' },
    { hook_event_name: 'PostCompact', compact_summary: expect.stringContaining('The story so far.') },
  ]);
  expect(model.requestsOf('leader')[1].text).toContain('Use bun.');
});

test.for(['its settings', 'its first line'])('nothing waits for a hook that is async by %s', async (by) => {
  const first = by === 'its first line' ? prints({ async: true }) : ':';
  const command = `${first}; until [ -e go ]; do sleep 0.05; done; ${prints({ systemMessage: 'Built.' })}`;
  const { team } = await startTeam({
    settings: { hooks: on('PreToolUse', 'Write', { command, async: by === 'its settings' }) },
    script: { leader: [call('write_file', { path: 'go', content: 'A' }), 'Done.'] },
  });
  await team.event('hook.acted', { text: 'Built.' });
  expect(effects(team)).toEqual(['said']);
});
