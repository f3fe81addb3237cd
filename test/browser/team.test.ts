import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, gate, hang } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

const ENGINEER = 'Full-Stack Engineer_1';
const project = {
  'sum.mjs': 'export const sum = (a, b) => a - b;\n',
  'sum.test.mjs': `import assert from 'node:assert';
import test from 'node:test';
import { sum } from './sum.mjs';
test('adds', () => assert.equal(sum(2, 3), 5));
`,
};

test('a team fixes a failing test, the user redirects a member, and a second tab sees the same', async (context) => {
  const { open } = await startBrowser(context, { viewport: { width: 1440, height: 1600 } });
  const muster = await startMuster({
    files: project,
    args: ['--permissions', 'ask'],
    script: {
      leader: ({ step, text }) => {
        if (step === 0) return call('assign', { to: 'full-stack-engineer', task: 'Make the test pass.' });
        return text.includes('The suite is green') ? 'The sum is **fixed**.' : 'Waiting for the engineer.';
      },
      [ENGINEER]: [
        call('read_file', { path: 'sum.mjs' }),
        hang('The quickest way is to delete the'),
        ['I will fix the code.', call('edit_file', { path: 'sum.mjs', old_text: 'a - b', new_text: 'a + b' })],
        call('run_command', { command: 'node --test' }),
        ({ last }) => (/pass 1/.test(last) ? 'The suite is green.' : 'It still fails.'),
      ],
    },
  });
  const first = await open(muster.link);
  await first.say('Fix the failing test.');
  await first.reads('The quickest way is to delete the');
  await first.agent('Leader').getByText(`Waits on ${ENGINEER}`).waitFor();
  const second = await open(first.page.url());
  await second.reads('The quickest way is to delete the');

  await first.composer.pressSequentially('@full-stack e');
  await first.composer.press('Enter');
  expect(await first.page.getByLabel('Recipient').inputValue()).toBe(ENGINEER);
  await first.say('Keep the test. Fix the code.');
  await second.from(ENGINEER).filter({ hasText: 'to delete the' }).getByText('Interrupted').waitFor();

  await second.needsYou.getByText('a + b').waitFor();
  await second.click('Allow');
  await second.needsYou.getByText('node --test').first().waitFor();
  await second.click('Allow');
  for (const tab of [first, second]) await tab.reads('The sum is fixed.');

  expect(readFileSync(join(muster.workspace, 'sum.mjs'), 'utf8')).toContain('a + b');
  const [, interrupted, redirected] = muster.model.requestsOf(ENGINEER);
  expect(interrupted.aborted).toBe(true);
  expect(redirected.last).toContain('Keep the test.');
  await expect.poll(async () => (await second.feed.innerText()) === (await first.feed.innerText())).toBe(true);
  await first.page.bringToFront();
  for (const name of [/Edit sum.mjs/, /Run node --test/]) await first.feed.getByRole('button', { name }).click();
  await expect.poll(() => first.feed.locator('del').innerText()).toBe('a - b');
  await expect.poll(() => first.feed.locator('ins').innerText()).toBe('a + b');
  expect(await first.count('pass 1')).toBe(1);
  expect(await first.count('The suite is green.')).toBe(1);
});

test('a queued message can be edited or withdrawn, and Escape stops the team', async (context) => {
  const { open } = await startBrowser(context);
  const turn = gate();
  const muster = await startMuster({
    script: { leader: [{ text: 'Working on it.', until: turn }, hang('On to the next.'), 'Carrying on.'] },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Working on it.');
  await tab.say('Never mind this.', 'Alt+Enter');
  await tab.click('Withdraw queued message');
  await tab.reads('Withdrawn');
  await tab.say('Then the docs.', 'Alt+Enter');
  await tab.click('Edit queued message');
  await tab.say('Then the changelog.');

  turn.open();
  await tab.reads('On to the next.');
  expect(muster.model.requests[1].last).toContain('Then the changelog.');
  expect(muster.model.requests[1].text).not.toMatch(/Never mind|the docs/);

  await tab.composer.press('Escape');
  await tab.needsYou.getByText('You stopped the team.').waitFor();
  await tab.click('Resume');
  await tab.reads('Carrying on.');
});

test('the user answers a question, and stops and dismisses a member', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: {
      leader: ({ step }) =>
        [call('ask', { to: 'user', question: 'Which colour?' }), call('assign', { to: 'worker', task: 'Paint.' })][
          step
        ] ?? 'Noted.',
      Worker_1: [hang('Painting')],
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.needsYou.getByText('Which colour?').waitFor();
  await tab.page.getByLabel('Your answer').fill('Teal');
  await tab.click('Answer');
  await tab.reads('Painting');
  expect(muster.model.requestsOf('leader')[1].last).toContain('Teal');

  await tab.click('Stop Worker_1');
  await tab.reads('Worker_1 was stopped');
  await tab.reads('By the user.');
  await tab.click('Dismiss Worker_1');
  await tab.click('Dismiss');
  await tab.agent('Worker_1').waitFor({ state: 'detached' });
});

test('a failed attempt shows its error and the coming retry, but not its text', async (context) => {
  const { open } = await startBrowser(context);
  const busy = { status: 429, error: 'Slow down, please.', headers: { 'retry-after': '50' } };
  const muster = await startMuster({ script: { leader: [{ text: 'Half a thought', finish: null }, busy] } });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads(/Slow down, please.*Trying again in/);
  expect(await tab.count('Half a thought')).toBe(0);
});

test('a spent budget can be raised', async (context) => {
  const { open } = await startBrowser(context);
  const usage = { prompt_tokens: 99_000, completion_tokens: 10 };
  const muster = await startMuster({
    script: { leader: [[call('list_files', { pattern: '*' }), { usage }], 'All done.'] },
  });
  const tab = await open(muster.link);
  const team = await muster.create({ budget: { tokens: 50_000 } });
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.say('Go');
  expect(await tab.field('New total in tokens').inputValue()).toBe('150000');
  await tab.field('New total in tokens').fill('200000');
  await tab.click('Resume');
  await tab.reads('All done.');
  expect(team.state.budget).toBe(200_000);
});

test('Enter that confirms an input method sends nothing, and a refused message stays', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Hello.', 'Understood.'] } });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Hello.');
  await tab.composer.fill('にほん');
  await tab.composer.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await tab.say('日本語');
  await tab.reads('Understood.');
  expect(await tab.count('にほん')).toBe(0);

  await tab.composer.fill('x '.repeat(100_001));
  await tab.composer.press('Enter');
  await tab.sees('Not sent.');
  expect(await tab.composer.inputValue()).toHaveLength(200_002);
});
