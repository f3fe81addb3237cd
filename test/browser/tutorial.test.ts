// docs/tutorial.md from start to end, with the page's own commands, messages and role.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pages } from '../docs/pages.ts';
import { tempFolder } from '../support/folders.ts';
import { call, hang, startModel } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { edit, write } from '../workspace/checkpoints/support.ts';
import { startBrowser } from './browser.ts';

const { blocks } = pages.find(({ page }) => page === 'docs/tutorial.md');
const [makeProject, , job, redirect, role, askForReadme, comment, runTests] = blocks.map(({ text }) => text.trim());

const FIXED = `export function split(cents, people) {
  return Array.from({ length: people }, (_, index) => Math.floor((cents + index) / people));
}
`;
const TEST = `import assert from 'node:assert';
import { split } from './split.mjs';
assert.deepEqual(split(1000, 3), [333, 333, 334]);
`;

function leader({ last }) {
  if (last.includes(job)) return call('assign', { to: 'full-stack-engineer', task: 'Fix it.', check: 'node --test' });
  if (last.includes(askForReadme)) return call('assign', { to: 'doc-writer', task: 'Write README.md.' });
  return last.includes('The README is written.') ? 'All is done.' : 'Noted.';
}

function engineer({ last, step }) {
  if (step === 0) return hang('The first people will');
  if (last.includes(redirect))
    return [call('read_file', { path: 'split.mjs' }), write('split.mjs', FIXED), write('split.test.mjs', TEST)];
  if (last.includes(comment)) return edit('split.mjs', '  return', '  // The last people pay more.\n  return');
  return 'The shares add up.';
}

test('the tutorial ends with a fix, a test and a README in the folder', async (context) => {
  needs(context, 'git');
  needs(context, 'bwrap', 'sandbox-exec');
  const { open } = await startBrowser(context);
  const home = tempFolder();
  const project = join(home, 'split-bill');
  const shell = (script) => execFileSync('bash', ['-c', script], { env: { PATH: process.env.PATH, HOME: home } });
  shell(makeProject);
  const model = await startModel({
    leader,
    'Full-Stack Engineer_1': engineer,
    'Doc Writer_1': [write('README.md', '# Split a bill\n'), 'The README is written.'],
  });
  const muster = await startMuster({ args: ['--workspace', project] });
  const tab = await open(muster.link);
  const confirm = (name) => tab.page.getByRole('dialog').last().getByRole('button', { name, exact: true }).click();

  await tab.sees('Welcome to Muster');
  await tab.page.getByRole('main').getByRole('button', { name: 'Connect a model' }).click();
  await tab.field('Provider').selectOption('');
  await tab.page.getByLabel('Base URL').fill(model.url);
  await tab.page.getByLabel('API key').fill('sk-typed-in-the-form');
  await tab.field('Model').fill('scripted');
  await tab.click('Save');
  await tab.sees('What should the team do?');

  await tab.page.getByRole('switch', { name: 'Own branch' }).click();
  await tab.say(job);
  await tab.sees('The first people will');
  await tab.click('Tasks');
  await tab.region('Task board').getByText('node --test').waitFor();
  await tab.click('Timeline');
  await tab.page.reload();

  await tab.composer.pressSequentially('@');
  await tab.page.getByRole('option', { name: 'Full-Stack Engineer_1 working' }).click();
  await tab.say(redirect);
  await tab.reads('The shares add up.');
  await tab.click('Tasks');
  await tab.region('Task board').getByText('Check passed').waitFor();
  expect(model.requestsOf('Full-Stack Engineer_1')[0].aborted).toBe(true);

  await tab.click('Studio');
  await tab.click('New role');
  await tab.field('File text').fill(role);
  await tab.click('Save');
  await tab.button('Discard').waitFor({ state: 'detached' });
  await tab.page.getByText('split.mjs loses cents').first().click();
  await tab.say(askForReadme);
  await tab.reads('All is done.');
  expect(model.requestsOf('Doc Writer_1')[0].tools).not.toContain('run_command');

  await tab.click('Changes');
  await tab.click('Review and ship');
  await tab.region('Files to review').getByText('split.mjs').click();
  await tab.click('Comment on line 2');
  await tab.page.keyboard.type(comment);
  await tab.click('Send 1 comment');
  await confirm('Send');
  await tab.region('Diff').getByText('The last people pay more.').waitFor();
  expect(readdirSync(project)).toEqual(['split.mjs']);

  await tab.click('Apply');
  await confirm('Apply');
  await tab.page.getByRole('dialog', { name: 'Applied' }).waitFor();
  expect(readdirSync(project)).toEqual(['README.md', 'split.mjs', 'split.test.mjs']);
  expect(readFileSync(join(project, 'split.mjs'), 'utf8')).toContain('The last people pay more.');
  expect(String(shell(runTests))).toMatch(/pass 1\b/);
}, 150_000);
