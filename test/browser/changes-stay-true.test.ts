import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { API_KEY } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { edit, read, run, startDoing, write } from '../workspace/checkpoints/support.ts';
import { linkTo, startBrowser, UNREACHABLE } from './browser.ts';

async function watching(context, jobs, { files, ...options } = {}) {
  needs(context, 'git');
  const { open } = await startBrowser(context, options);
  const place = await startDoing(jobs, { files });
  await place.team.say('Hello');
  const tab = await open(place.muster.link);
  await tab.page.goto(linkTo(place.muster, place.team.conversation));
  await tab.reads('Done.');
  return { ...place, tab, listed: tab.region('Changed files'), dialog: tab.page.getByRole('dialog') };
}

test('Changes names a file that is too large to keep, and describes changes that have no lines', async (context) => {
  const { team, tab, listed, dialog } = await watching(
    context,
    { big: run('truncate -s 11M big.bin'), odd: run('chmod 755 tool; touch blank') },
    { files: { tool: 'x\n' } },
  );
  await team.say('Please big');
  await tab.click('Changes');
  await tab.page.getByText(/too large.*big\.bin/).waitFor();
  expect(await tab.page.getByText('No file has changed').count()).toBe(0);

  await team.say('Please odd');
  await listed.getByText('tool').click();
  await dialog.getByText(/Only its permissions changed, from 6\d\d to 755/).waitFor();
  await tab.click('Close');
  await tab.isAccessible();
  await listed.getByText('blank').click();
  await dialog.getByText('Diff', { exact: true }).click();
  await dialog.getByText('This is a new, empty file.').waitFor();
});

test("an open diff, preview and list follow the team's changes and other people's", async (context) => {
  const { team, tab, listed, dialog, workspace } = await watching(
    context,
    { first: edit('a.txt', 'zero', 'one'), second: edit('a.txt', 'one', 'two') },
    { files: { 'a.txt': 'zero\n' }, expected: /status of 40[09]/ },
  );
  await team.say('Please first');
  await tab.click('Changes');
  await listed.getByText('a.txt').click();
  await dialog.locator('ins').getByText('one').waitFor();
  await team.say('Please second');
  await dialog.locator('ins').getByText('two').waitFor();

  await dialog.getByText('Preview', { exact: true }).click();
  await dialog.locator('pre').getByText('two').waitFor();
  writeFiles(workspace, { 'a.txt': 'mine\n' });
  await dialog.locator('pre').getByText('mine').waitFor();
  await tab.click('Close');
  await listed.getByRole('img', { name: 'Someone else may have changed it' }).waitFor();

  await tab.click('Review and ship');
  await tab.region('Diff').waitFor();
  rmSync(workspace, { recursive: true });
  await tab.region('Diff').waitFor({ state: 'detached' });
  expect(await dialog.innerText()).not.toContain('No file has changed');
});

test('a pane whose request fails asks again', async (context) => {
  const { team, tab, listed } = await watching(context, { it: write('a.txt', 'x') }, { expected: UNREACHABLE });
  await team.say('Please it');
  await tab.reads('Please it');
  await tab.page.route(/\/changes$/, (route) => route.abort('connectionreset'), { times: 1 });
  await tab.click('Changes');
  await listed.getByText('a.txt').waitFor();
});

test('a download in which a secret was replaced says so', async (context) => {
  const { team, tab, listed, dialog } = await watching(
    context,
    { it: edit('config.txt', 'old', 'new') },
    { files: { 'config.txt': `old\n${API_KEY}\n` } },
  );
  await team.say('Please it');
  await tab.click('Changes');
  await listed.getByText('config.txt').click();
  const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.click('Download')]);
  expect(readFileSync(await download.path(), 'utf8')).not.toContain(API_KEY);
  await dialog.getByText('replaced by a marker').waitFor();
});

test('undoing an old rewind names the later work that goes, and Redo brings that back', async (context) => {
  const { team, tab, dialog, workspace } = await watching(context, {
    early: write('early.txt', 'early'),
    later: write('later.txt', 'later'),
  });
  const files = () => ['early.txt', 'later.txt'].map((name) => read(workspace, name));
  await team.rewind(await team.say('Please early'));
  await team.say('Please later');
  await tab.reads('Please later');

  await tab.click('Undo');
  await dialog.getByText('also takes back the work done since, and 1 later message').waitFor();
  await dialog.getByText('Please later').waitFor();
  await tab.click('Undo rewind');
  await tab.reads('The rewind was undone');
  expect(files()).toEqual(['early', null]);

  await tab.click('Redo');
  await tab.click('Redo rewind');
  await tab.reads('Please later');
  expect(files()).toEqual([null, 'later']);
});
