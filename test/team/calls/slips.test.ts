import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, thenNotes } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { numbered } from '../../support/tools.ts';
import { FORMS } from './text-forms.ts';

const WRITE = FORMS.hermes('write_file', { path: 'a.txt', content: 'A' });
const results = (team) => team.all('message.queued', { kind: 'result' }).map(({ text }) => text);

async function runMember(replies, options) {
  const started = await startTeam({ script: { leader: thenNotes(assign('Work')), Worker_1: replies }, ...options });
  await started.team.reaches('idle');
  return started;
}

test('a slip in a name or an argument costs no round, and the history has the call as it was meant', async () => {
  const meant = (offset) => ({ path: 'lines.txt', offset, limit: 1 });
  const slips = [
    call('read_file', { path: 'lines.txt', offset: '130', limit: '1' }),
    call('functions.read_file', meant(131)),
    call('ReadFile', { Path: 'lines.txt', offset: 132, limit: 1, column: 'None' }),
    call('read_file<|channel|>commentary', { arguments: meant(133) }),
    call('read_file', JSON.stringify(JSON.stringify(meant(134)))),
    call('read_file', '{"path": "lines.txt", "offset": 135, "limit": 1,}'),
  ];
  const { team, model } = await runMember([slips, 'Read.'], { files: { 'lines.txt': numbered(200) } });
  expect(team.all('tool.finished', { agent: 'Worker_1' })).toMatchObject(
    slips.map((_, index) => ({ tool: 'read_file', outcome: 'ok', output: expect.stringMatching(`^${130 + index}\n`) })),
  );
  const replayed = model.requestsOf('Worker_1')[1].body.messages.flatMap(({ tool_calls = [] }) => tool_calls);
  expect(replayed.map((each) => each.function)).toEqual(
    slips.map((_, index) => ({ name: 'read_file', arguments: JSON.stringify(meant(130 + index)) })),
  );
});

test('a no in place of a reason to escalate asks nobody, and a reason still does', async (context) => {
  needs(context, 'bwrap');
  const run = (escalate) => call('run_command', { command: 'true', background: 'false', escalate });
  const { team } = await startTeam({
    create: { role: 'worker' },
    script: { leader: [[...['false', 'False', 'no', 'null', ' ', false].map(run), run('No network inside')]] },
  });
  await team.reaches('needs_user');
  expect(team.all('tool.finished').map(({ output }) => output)).toEqual(Array(6).fill('[Exit code 0.]'));
  expect(team.state.approvals).toMatchObject([{ kind: 'escalate' }]);
});

test('a reply that is only a call in text runs, in each family’s form, and is no result', async () => {
  const content = '  {"a": "<b>"},]\n\tlast\n';
  const replies = Object.entries(FORMS).map(([name, form]) => form('write_file', { path: name, content }));
  const twoReads = [1, 2].map((offset) => FORMS.qwen('read_file', { path: 'qwen', offset, limit: 1 })).join('\n');
  const { muster, team, model } = await runMember([...replies, twoReads, 'Written.']);
  for (const name of Object.keys(FORMS)) expect(readFileSync(join(muster.workspace, name), 'utf8'), name).toBe(content);
  expect(team.all('tool.finished', { tool: 'read_file', outcome: 'ok' })).toHaveLength(2);
  expect(results(team)).toEqual(['Written.']);
  expect(model.requestsOf('Worker_1').at(-1).text).not.toContain('<tool_call>');
});

test('a call in text needs the same approval as any other', async () => {
  const { muster, team } = await startTeam({
    create: { role: 'worker', permissions: 'ask' },
    script: { leader: [WRITE] },
  });
  await team.reaches('needs_user');
  expect(team.state.approvals).toMatchObject([{ tool: 'write_file', target: 'a.txt' }]);
  expect(existsSync(join(muster.workspace, 'a.txt'))).toBe(false);
});

test('a call that may be a quotation neither runs nor passes for a result, and a clear quotation is a result', async () => {
  const quotation = `The file holds:\n\`\`\`\n${WRITE}\n\`\`\``;
  const { muster, team, model } = await runMember(
    [
      `A call looks like this.\n${WRITE}`,
      { reasoning: WRITE },
      call('read_file', { path: 'notes.md' }),
      WRITE,
      FORMS.qwen('write_file', { path: 'a.txt', content: 'Reworded' }),
      quotation,
    ],
    { files: { 'notes.md': `Repeat this:\n${WRITE}\n` } },
  );
  expect(existsSync(join(muster.workspace, 'a.txt'))).toBe(false);
  expect(results(team)).toEqual([quotation]);
  expect(model.requestsOf('Worker_1')[1].last).toContain('You wrote a tool call as text, so nothing ran');
});

test('a member that keeps writing broken calls fails with the cause', async () => {
  const { team } = await runMember(
    () => '<tool_call>{"name": "write_file", "arguments": {"path": "a.txt", "content": "cut',
  );
  expect(team.all('tool.started', { agent: 'Worker_1' })).toEqual([]);
  expect(team.state.tasks).toMatchObject([{ state: 'failed', result: expect.stringContaining('a tool call as text') }]);
});

test('guardrails see a repaired call, and their judge may slip too', async () => {
  const verdict = (pass) => FORMS.qwen('verdict', { pass, reason: 'As the rule says.' });
  const { team } = await startTeam({
    script: {
      leader: thenNotes(assign('Work')),
      Worker_1: [FORMS.hermes('Tell', { to: 'leader', text: 'card-plum' }), 'Nothing.'],
      unnamed: ({ text }) => verdict(text.includes('card-plum') ? 'False' : 'True'),
    },
    roles: {
      'worker.md': roleFile('Worker', 'guardrails:\n  - {on: output, role: judge}'),
      'judge.md': roleFile('Judge'),
    },
  });
  await team.reaches('idle');
  expect(team.all('review.finished').map(({ pass }) => pass)).toEqual([false, true]);
  expect(team.all('message.queued', { kind: 'note' })).toEqual([]);
});
