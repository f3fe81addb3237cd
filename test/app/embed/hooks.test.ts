import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { embed, eventsOf } from './support.ts';

const NAMES = ['free', 'denied', 'thrown', 'slow'];

test('hooks are functions, and a guard that throws or hangs stops the call', async () => {
  function guard({ tool_input: { file_path } }) {
    if (file_path.endsWith('thrown')) throw new Error('The policy server is down.');
    if (file_path.endsWith('slow')) return new Promise(() => {});
    return file_path.endsWith('denied') ? { hookSpecificOutput: { permissionDecision: 'deny' } } : undefined;
  }
  const once = ({ stop_hook_active }) => (stop_hook_active ? undefined : { decision: 'block', reason: 'Sum up.' });
  const { muster, workspace } = await embed({
    script: { leader: [NAMES.map((path) => call('write_file', { path, content: 'A' })), 'Done.', 'One written.'] },
    hooks: { PreToolUse: [{ matcher: 'Write', hooks: [guard], timeout: 0.2 }], Stop: [{ hooks: [once] }] },
  });
  const { answer, conversation } = await muster.run('Go');
  expect(answer).toBe('One written.');
  expect(NAMES.filter((name) => existsSync(join(workspace, name)))).toEqual(['free']);
  expect(await eventsOf(muster, conversation, 'hook.acted')).toMatchObject([
    { effect: 'blocked', hook: 'guard (the application)' },
    { effect: 'failed', text: 'The policy server is down.' },
    { effect: 'failed', text: 'It took over 0.2 seconds.' },
    { effect: 'blocked', event: 'Stop' },
  ]);
});

test.for([
  [{ PreTooluse: [] }, /PreTooluse/],
  [{ PreToolUse: [{ matcher: 'Edit(', hooks: [] }] }, /matcher/],
])('the hooks %j are refused', async ([hooks, cause]) => {
  await expect(embed({ script: {}, hooks })).rejects.toThrow(cause);
});
