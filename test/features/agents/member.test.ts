import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { save, shell, startWithStandIn } from '../../support/agents.ts';
import { tempFolder } from '../../support/folders.ts';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { diligent, FLOW_PATH, menu, NODES, pass, report, workflowFile } from '../../team/process/support.ts';

test('an outside member edits, asks, is interrupted, fixes its check, stays inside and outlasts a crash', async (context) => {
  const outside = join(tempFolder(), 'escaped.txt');
  const muster = await startWithStandIn(context, {
    files: { 'greeting.txt': 'Hello\n' },
    script: {
      leader: ({ step, last }) => {
        if (step === 0) return assign('Greet in Dutch', { check: 'grep -q Hoi greeting.txt' });
        return last.includes('kind="question"') ? call('answer', { to: 'Worker_1', text: 'Informal.' }) : 'Noted.';
      },
      Worker_1: [
        [{ reasoning: 'First the file.', text: 'Editing.' }, call('plan', { steps: ['Translate'] })],
        save('greeting.txt', 'Hallo\n'),
        call('ask', { to: 'leader', question: 'Formal?' }),
        hang('Pondering'),
        ['I will count.', shell(`echo once >> count.txt; echo out > ${outside}`, { unasked: true })],
        hang('Nearly there'),
        'Greeted.',
        save('greeting.txt', 'Hoi\n'),
        'Greeted informally.',
      ],
    },
  });
  const { model, workspace } = muster;
  const team = await muster.create();
  await team.send('Go');
  await team.streams('Pondering');
  await team.send('Count too', { to: 'Worker_1' });
  await team.streams('Nearly there');
  await muster.restart();
  await team.event('message.queued', { kind: 'result' });

  const requests = model.requestsOf('Worker_1');
  expect(requests[0].text).toMatch(/You work\..*Greet in Dutch/s);
  expect(requests[0].tools).toEqual(expect.arrayContaining(['ask', 'answer', 'tell']));
  expect(requests[3]).toMatchObject({ last: expect.stringContaining('Informal.'), aborted: true });
  expect(requests[4].last).toContain('Count too');
  // The loaded session has its first prompt once, and not again as a record.
  expect(requests[6].text.match(/Greet in Dutch/g)).toHaveLength(1);
  expect(requests[7].last).toContain('grep -q Hoi');

  expect(readFileSync(join(workspace, 'greeting.txt'), 'utf8')).toBe('Hoi\n');
  expect(readFileSync(join(workspace, 'count.txt'), 'utf8')).toBe('once\n');
  expect(existsSync(outside)).toBe(false);
  expect(team.state.tasks).toMatchObject([{ state: 'done', checks: { failed: 1, passed: true } }]);
  expect(team.all('approval.requested')).toEqual([]);

  const rounds = team.all('round.finished', { agent: 'Worker_1' });
  expect(rounds[0]).toMatchObject({
    text: 'Editing.',
    reasoning: expect.stringMatching(/First the file.*\[ ] Translate/s),
  });
  const calls = rounds.flatMap((round) => round.calls);
  expect(calls.map(({ tool }) => tool)).toEqual(['edit_file', 'ask', 'run_command', 'edit_file']);
  expect(JSON.parse(calls[0].arguments)).toEqual({ path: 'greeting.txt', old_text: 'Hello\n', new_text: 'Hallo\n' });
  expect(JSON.stringify(rounds)).not.toContain('Replayed history');
});

test('an outside member waits for the task that it comes after, and an output guardrail holds its words back', async (context) => {
  const muster = await startWithStandIn(context, {
    header: 'guardrails: [{on: output, action: block, pattern: "card-[a-z]+"}]',
    script: {
      leader: thenNotes([assign('Count'), assign('Report', { after: ['T1'] })]),
      Worker_1: ['It is card-plumtree.', 'Seven.'],
      Worker_2: ['Reported.'],
    },
  });
  const team = await muster.create();
  await team.send('Go');
  await team.event('message.queued', { kind: 'result', text: 'Reported.' });
  expect(muster.model.requestsOf('Worker_2')[0].text).toContain('Seven.');
  expect(JSON.stringify(team.frames)).not.toContain('plumtree');
});

test('an outside reviewer gives its verdict, and cannot write', async (context) => {
  const reviewer = roleFile('Workflow Reviewer', 'model: stand-in').replace('workflow reviewer', 'workflow-reviewer');
  const muster = await startWithStandIn(context, {
    files: { [FLOW_PATH]: workflowFile(NODES) },
    roles: { 'reviewer.md': reviewer },
    script: { leader: diligent, '*': [save('fixed.txt', 'x', { unasked: true }), pass(), 'Passed.'] },
  });
  const team = await muster.create();
  await team.send('/workflow flow Write release notes');
  await menu(team);
  expect(team.all('tool.finished', { agent: 'Workflow Reviewer_1' })[0].output).toContain('read-only file system');
  expect(existsSync(join(muster.workspace, 'fixed.txt'))).toBe(false);
});

test('an outside leader has the tools of a workflow as soon as it has started one', async (context) => {
  const muster = await startWithStandIn(context, {
    files: { [FLOW_PATH]: workflowFile(NODES) },
    script: {
      leader: ({ step, tools }) => {
        if (step === 0) return call('start_workflow', { name: 'flow', input: 'Write release notes' });
        return step === 1 && tools.includes('report_stage') ? report() : 'Noted.';
      },
      '*': () => pass(),
    },
  });
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  await team.event('tool.finished', { tool: 'report_stage', outcome: 'ok' });
  const [before, after] = muster.model.requestsOf('leader');
  expect(before.tools).not.toContain('report_stage');
  expect(after.tools).not.toContain('start_workflow');
});
