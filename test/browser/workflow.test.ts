import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes, times } from '../support/model.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { diligent, doubt, FLOW_PATH, NODES, pass, reject, report, workflowFile } from '../team/process/support.ts';
import { linkTo, startBrowser } from './browser.ts';
import { importEvents } from './journals.ts';

const litNode = (tab) => tab.region('Workflow').locator('[aria-current=step]');

test('feature-development goes through a rejection and a branch, with its tasks on the board', async (context) => {
  const { open } = await startBrowser(context);
  const [built, mended] = [gate(), gate()];
  let builds = 0;
  function leader({ last }) {
    if (last.includes('sent the work back')) return { ...report('An empty cart now gives a header.'), until: mended };
    if (last.includes('stage "Build"') && builds++ === 0)
      return [
        assign('Add CSV export to the cart, with 日本語 product names', { check: 'test -f cart.csv' }),
        assign('Test the export', { after: ['T1'] }),
      ];
    if (last.includes('Four tests pass.')) return report('The export is built and tested.');
    return diligent({ last });
  }
  const muster = await startMuster({
    args: ['--permissions', 'unrestricted'],
    script: {
      leader,
      Worker_1: [
        { text: 'It is written.', until: built },
        call('write_file', { path: 'cart.csv', content: 'a\n' }),
        'The export is in cart.csv.',
      ],
      Worker_2: ['Four tests pass.'],
      'Workflow Reviewer_1': [reject('An empty cart throws in `toCsv`.')],
      'Workflow Reviewer_2': [pass('Each criterion has a test.')],
    },
  });
  const tab = await open(muster.link);
  await tab.choose('Workflow', 'feature-development');
  await tab.say('Export the cart as CSV');
  await tab.reads('The workflow feature-development started');
  await tab.reads('Nothing is committed or published');

  await tab.click('Tasks');
  const board = tab.region('Task board');
  await board.getByRole('button', { name: /In progress T1 .*Worker_1.*test -f cart.csv/ }).waitFor();
  await board.getByRole('button', { name: /Waiting T2 .*After T1/ }).waitFor();
  built.open();
  await board.getByRole('button', { name: /Done T1 .*tokens.*The export is in cart.csv/ }).waitFor();
  await tab.reads('Workflow Reviewer_1 rejected the work');
  await tab.reads('An empty cart throws in');
  await tab.isAccessible();

  await tab.click('feature-development Build');
  await tab.region('Workflow').getByText('Rejected 1 of 3').waitFor();
  await expect.poll(() => litNode(tab).innerText()).toContain('Build');
  mended.open();
  const route = tab.needsYou.getByRole('button', { name: /^Document The change adds/ });
  await route.waitFor();
  await expect.poll(() => litNode(tab).innerText()).toContain('After the review');
  await tab.isAccessible();
  await route.click();
  await tab.reads('The workflow is done');
  await expect.poll(() => litNode(tab).innerText()).toBe('Done');

  const conversation = tab.page.url().split('/').at(-1);
  const markdown = await (await muster.api(`/conversations/${conversation}/export?format=markdown`)).text();
  expect(markdown.match(/(?<=^## Stage: ).*/gm).join()).toBe(
    'Plan,Build,Review,Build,Review,After the review,Document',
  );
  expect(markdown).toMatch(/failed the check of T1.*sent back.*passed the check of T1.*rejected the work.*is done/s);
});

test('the user judges where a reviewer cannot, leaves a workflow, and sets and drops a goal', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    files: {
      [FLOW_PATH]: workflowFile(NODES.map((node, row) => `${node}, position: {x: ${(row % 2) * 90}, y: ${row * 80}}`)),
    },
    script: {
      leader: (request) => (request.last.includes('Work until this goal') ? hang() : diligent(request)),
      '*': () => doubt('The sources are out of reach.'),
    },
  });
  const tab = await open(muster.link);
  await tab.say('Hello');
  await tab.composer.fill('/workflow fl');
  await tab.page.getByRole('option', { name: 'flow', exact: true }).waitFor();
  await tab.composer.press('Enter');
  expect(await tab.composer.inputValue()).toBe('/workflow flow ');
  await tab.composer.press('Enter');

  const card = tab.region('Leader needs your decision');
  await card.getByText('The sources are out of reach.').waitFor();
  await expect.poll(() => card.innerText()).toContain('Does the work pass the review "check"?');
  expect(await card.getByRole('button').allInnerTexts()).toEqual(['Reject', 'Approve']);
  await tab.click('flow check');
  await litNode(tab).waitFor();
  await tab.isAccessible();
  await tab.click('Approve');
  await tab.reads('The decision was to approve');
  await tab.needsYou.getByRole('group', { name: 'Choices' }).waitFor();
  await tab.click('Leave workflow');
  await tab.click('Leave');
  await tab.reads('You left the workflow');

  await tab.say('/goal The notes cite every commit');
  await tab.region('Goal').getByText('The notes cite every commit').waitFor();
  await tab.click('Drop');
  await tab.reads('The goal was dropped');
  expect(await tab.region('Goal').count()).toBe(0);
});

test('an approval that a reviewer has is no need of the user’s until the reviewer doubts', async (context) => {
  const { open } = await startBrowser(context);
  const judged = gate();
  const muster = await startMuster({
    script: {
      leader: thenNotes(call('run_command', { command: 'true', escalate: 'To publish' })),
      '*': () => ({ ...doubt('Nobody asked for this.'), until: judged }),
    },
  });
  const tab = await open(muster.link);
  await tab.choose('Who works', 'Generalist');
  await tab.choose('Permission mode', /^Auto/);
  await tab.say('Go');
  await tab.needsYou.getByText('With a reviewer').waitFor();
  expect(await tab.button('Allow').count()).toBe(0);
  expect(await tab.count('Needs approval')).toBe(0);
  judged.open();
  await tab.reads('gave no verdict on the request');
  await tab.reads('Needs approval');
  await tab.click('Allow');
  await tab.reads('Noted.');
});

test('guardrails, a plan and a handoff show in the feed', async (context) => {
  const { open } = await startBrowser(context);
  const header = `execution: plan
handoffs: generalist
guardrails:
  - {on: input, action: redact, pattern: "card-[a-z]+"}
  - {on: input, action: block, role: worker, rule: No riddles}`;
  const muster = await startMuster({
    roles: { 'clerk.md': roleFile('Clerk', header) },
    script: {
      leader: [call('submit_plan', { plan: '1. Refund **half**' }), call('handoff', { to: 'generalist' }), 'Refunded.'],
      unnamed: ({ last }) => (last.includes('sphinx') ? reject('That is a riddle.') : pass()),
    },
  });
  const tab = await open(muster.link);
  await tab.choose('Who works', 'Clerk');
  await tab.say('Ask the sphinx');
  await tab.reads('Clerk had a text caught by its guardrail');
  await tab.reads(/blocked the message.*That is a riddle/);
  await tab.say('Refund card-plum');
  await tab.reads('Changed by a guardrail');
  await tab.reads('Refund [redacted]');
  await expect.poll(() => tab.region('Clerk needs your decision').locator('strong').innerText()).toBe('half');
  await tab.isAccessible();
  await tab.click('Approve');
  for (const words of ['Clerk had its plan approved', 'Clerk handed off to generalist']) await tab.reads(words);
});

test('a board of 1,000 tasks draws only those in sight, and leads to any of them', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const setup = { prompt: 'Work.', tools: [], delegates: [], allowance: {} };
  const tasks = times(1000, (index) => {
    const [task, asked, told] = [`T${index + 1}`, `m${2 * index + 1}`, `m${2 * index + 2}`];
    const mail = { type: 'message.queued', task, urgency: 'wake' };
    return [
      { ...mail, message: asked, from: 'leader', to: 'Worker_1', kind: 'task', text: `Job ${index + 1}.` },
      { type: 'message.delivered', message: asked, agent: 'Worker_1' },
      { ...mail, message: told, from: 'Worker_1', to: 'leader', kind: 'result', replyTo: asked, text: `Did ${task}.` },
      { type: 'message.delivered', message: told, agent: 'leader' },
    ];
  });
  const spawned = { type: 'agent.spawned', agent: 'Worker_1', role: 'worker', parent: 'leader', setup };
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, await importEvents(muster, [spawned, ...tasks.flat()])));
  await tab.feed.waitFor();
  await tab.say('/tasks');
  const board = tab.region('Task board');
  await board.getByText('Job 1000.').waitFor();
  expect(await board.getByRole('button').count()).toBeLessThan(40);
  await board.evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await board.getByText('Job 8.').click();
  await tab.reads('Did T8.');
});
