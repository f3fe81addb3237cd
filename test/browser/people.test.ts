import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { tempFolder } from '../support/folders.ts';
import { assign, call, hang, thenNotes } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser, UNREACHABLE } from './browser.ts';
import { openTeam } from './open-team.ts';

/** A tab of a new person, in a browser of their own. A request that is refused is a console error there. */
async function arrive(context, muster, ...person) {
  const { link } = await invite(muster, ...person);
  return (await startBrowser(context)).open(link);
}

const buttonsOf = (place) =>
  place.getByRole('button').evaluateAll((all) => all.map((one) => one.ariaLabel ?? one.textContent.trim()));

test('the owner makes a link, which is shown once and works until it is revoked', async (context) => {
  const { open, profile } = await startBrowser(context, { permissions: ['clipboard-read', 'clipboard-write'] });
  const guests = await startBrowser(context, { expected: new RegExp(`status of 401|${UNREACHABLE.source}`) });
  const muster = await startMuster({ script: {} });
  const other = realpathSync(tempFolder());
  const owner = await open(muster.link);
  await owner.click('Settings');
  await owner.page.getByRole('link', { name: 'People' }).click();
  await owner.sees('Only you so far');
  await owner.click('Add a person');
  await owner.field('Name').fill('Zoë Okafor');
  await owner.field('Access').selectOption('Operator');
  await owner.field('Workspaces').fill(`${muster.workspace}\n\n ${other} \n`);
  await owner.isAccessible();
  await owner.click('Create link');
  await owner.click('Copy link');
  const link = await owner.field('Link').inputValue();
  await expect.poll(() => owner.page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  await owner.isAccessible();
  // An error must be within reach while a dialog is open.
  await profile.clearPermissions();
  await owner.click('Copy link');
  await owner.click('Close error');
  await owner.click('Done');
  await owner.region('Zoë Okafor').getByText(other).waitFor();
  expect(await owner.page.content()).not.toContain(link.split('=')[1]);

  const guest = await guests.open(link);
  await guest.button('Signed in as Zoë Okafor Operator').waitFor();
  await owner.click('Revoke Zoë Okafor');
  await owner.click('Revoke');
  await owner.sees('Only you so far');
  await guest.sees('this token was revoked');
  await guest.isAccessible();
});

test('a viewer watches what is shared, for as long as it is, and is offered nothing else', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: {
      leader: thenNotes(assign('Write the notes')),
      Worker_1: [
        call('write_file', { path: 'notes.txt', content: 'Plums\n' }),
        call('run_command', { command: 'true', escalate: 'To publish' }),
      ],
    },
  });
  const viewer = await arrive(context, muster, 'Vera', 'viewer');
  await viewer.sees('Nothing is shared yet');
  await viewer.isAccessible();
  expect(await buttonsOf(viewer.page)).toEqual([
    'Keyboard shortcuts',
    'Search',
    'Settings',
    expect.stringMatching(/^Signed in as Vera/),
  ]);

  const owner = await open(muster.link);
  await owner.say('Take notes');
  await owner.button('Allow').waitFor();
  async function share() {
    await owner.click('Conversation actions');
    await owner.click('Share');
    await owner.click('Share with everyone');
  }
  await share();
  await owner.page.getByRole('navigation').getByRole('img', { name: 'Shared' }).waitFor();
  await viewer.page.getByRole('main').getByRole('link', { name: 'Take notes' }).click();
  await viewer.from('Owner').getByText('Take notes').waitFor();
  await owner.from('You').getByText('Take notes').waitFor();
  await owner.button('Also watching: Vera').waitFor();

  const card = viewer.region('Worker_1 wants to run a command outside the sandbox');
  await card.waitFor();
  expect(await buttonsOf(card)).toEqual([]);
  expect(await viewer.page.getByRole('textbox').count()).toBe(0);
  expect(await viewer.page.title()).toBe('Take notes · Muster');
  expect((await buttonsOf(viewer.page)).join()).not.toMatch(/Stop|Rewind|Fork|Message |Dismiss|Switch/);
  await viewer.isAccessible();

  await viewer.click('Inspect Worker_1');
  await viewer.click('Context');
  await viewer.sees('What the model was last sent');
  await viewer.click('Close');
  for (const pane of ['Tasks', 'Workflow', 'Commands', 'Results', 'Changes']) await viewer.click(pane);
  await viewer.region('Changed files').getByRole('button').click();
  await viewer.region('Content').getByText('Plums').waitFor();
  await viewer.click('Close');
  await viewer.click('Conversation actions');
  await viewer.button('Export as Markdown').waitFor();
  expect(await buttonsOf(viewer.page.getByRole('dialog'))).toEqual(['Export as Markdown', 'Export as JSON Lines']);

  await owner.click('Conversation actions');
  await owner.click('Stop sharing');
  await viewer.sees('This conversation is no longer shared');
  await owner.button('Also watching: Vera').waitFor({ state: 'detached' });
  await share();
  await card.waitFor();
  await owner.click('Stop team');
  await viewer.reads('Owner stopped the team.');
  expect(await viewer.button('Resume').count()).toBe(0);

  await viewer.page.goto(`${muster.url}/#/settings/models`);
  await viewer.field('Theme').waitFor();
  await viewer.page.goto(`${muster.url}/#/studio`);
  await viewer.sees('Shared with you');
});

test('an operator works in the listed workspaces, and leaves to the owner what lifts the sandbox', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    args: ['--permissions', 'unrestricted'],
    script: {
      leader: [
        call('write_file', { path: 'notes.txt', content: 'Plums\n' }),
        call('run_command', { command: 'touch published', escalate: 'To publish' }),
        'Published.',
        hang(),
      ],
    },
  });
  const workspaces = [tempFolder(), tempFolder()].map((folder) => realpathSync(folder));
  const operator = await arrive(context, muster, 'Omar', 'operator', workspaces);
  await operator.click(/^Workspace: /);
  const folders = operator.page.getByRole('dialog', { name: 'Workspace' });
  await folders.getByText(workspaces[0]).waitFor();
  expect(await folders.locator('button, input').count()).toBe(2);
  await folders.getByText(workspaces[1]).click();
  await operator.click('Permission mode: Edit workspace');
  await operator.button(/^Ask first/).waitFor();
  expect(await operator.button(/^(Auto|Unrestricted)/).count()).toBe(0);
  await operator.click(/^Ask first/);
  await operator.choose('Who works', 'Generalist');
  await operator.isAccessible();
  await operator.say('Publish');
  await operator.click('Allow');
  await operator.needsYou.getByText('Only an owner can allow this').waitFor();
  expect(await buttonsOf(operator.needsYou)).toEqual(['Refuse']);
  await operator.isAccessible();

  const owner = await open(muster.link);
  await owner.page.goto(linkTo(muster, operator.page.url().split('/').at(-1)));
  await owner.from('Omar').getByText('Publish').waitFor();
  await owner.reads('Allowed by Omar');
  await owner.needsYou.getByText('only an owner could steer it').waitFor();
  await owner.click('Allow');
  await operator.reads('Allowed by Owner');
  await operator.reads('Published.');
  expect(existsSync(join(workspaces[1], 'published'))).toBe(true);

  await owner.choose('Permission mode', 'Unrestricted');
  await operator.sees('Only an owner can steer');
  expect(await operator.composer.count()).toBe(0);
  await owner.say('Go on');
  await operator.click('Stop team');
  await owner.reads('Omar stopped the team.');

  await operator.click('Conversation actions');
  await operator.click('Fork');
  await operator.page.getByRole('heading', { name: 'Fork of Publish' }).waitFor();
  await operator.button('Permission mode: Edit workspace').waitFor();
});

test('nobody is said to be watching while the server is away', async (context) => {
  const { muster, team, tab } = await openTeam(context, { script: { leader: ['Done.'] } }, { expected: UNREACHABLE });
  await (await invite(muster, 'Olga', 'owner')).watch(team.conversation);
  const watchers = tab.button('Also watching: Olga');
  await watchers.waitFor();
  await muster.kill();
  await watchers.waitFor({ state: 'detached' });
  await muster.start();
  await watchers.waitFor();
});

test('signing out forgets the token and the drafts, in every tab', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const [first, second] = [await open(muster.link), await open(muster.url)];
  await second.composer.fill('A private thought');
  await first.click('Signed in as Owner');
  // Its dialog outlasts a double click, and a window that gets too narrow for the sidebar.
  await first.button('Sign out').dblclick({ delay: 50 });
  await first.page.setViewportSize({ width: 390, height: 800 });
  await first.click('Sign out of Muster');
  for (const tab of [first, second]) await tab.sees('no access token yet');
  await second.field('Link or token').fill(muster.link);
  await second.click('Continue');
  expect(await second.composer.inputValue()).toBe('');
});
