import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { marketplaceFile, pluginFiles } from '../features/plugins/support.ts';
import { tempFolder } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';
import { openTeam } from './open-team.ts';

const REFUSED = { expected: /status of 400/ };

test('the composer completes commands, shows how one was filled in, and takes none for an answer', async (context) => {
  const { muster, team, tab } = await openTeam(context, {
    files: {
      '.claude/commands/pr-desc.md':
        '---\ndescription: Describe it\nargument-hint: [base]\n---\nCompare with <b>$1</b>.',
      '.claude/commands/tasks.md': 'Split the plan.',
    },
    script: { leader: ['Ready.', call('ask', { to: 'user', question: 'Which one?' }), 'Split.'] },
  });
  await tab.reads('Ready.');
  await tab.composer.fill('/pr-dsec main');
  await tab.composer.press('Enter');
  await tab.sees('There is no command /pr-dsec. Did you mean /pr-desc?');

  await tab.composer.fill('/pr');
  await tab.page.getByRole('option', { name: '/pr-desc [base] Describe it' }).waitFor();
  await tab.isAccessible();
  await tab.composer.press('Enter');
  await tab.composer.pressSequentially('main');
  await tab.composer.press('Enter');
  await tab.reads('/pr-desc main');
  await tab.click('As it was filled in');
  await tab.reads('Compare with <b>main</b>.');

  await tab.sees('Which one?');
  await tab.composer.fill('/tas');
  await tab.page.getByRole('option', { name: '/tasks Split the plan.' }).waitFor();
  await tab.say('/tasks');
  await tab.reads('Split.');
  expect(muster.model.requests.at(-1).last).toContain('Split the plan.');
  expect(team.all('message.queued', { kind: 'answer' })).toEqual([]);
});

test("a marketplace's plugin is previewed, installed, used and removed", async (context) => {
  const { open } = await startBrowser(context, REFUSED);
  const muster = await startMuster({ script: { leader: ['Poured.'] } });
  const shop = tempFolder({
    ...marketplaceFile([
      { name: 'tea', source: './tea' },
      { name: 'cake', description: 'Bakes a sponge' },
      { name: 'jam', description: null },
    ]),
    ...pluginFiles('tea', 'tea'),
    'tea/commands/empty.md': '',
  });
  const isInstalled = () => existsSync(join(muster.data, 'plugins/tea'));
  const tab = await open(muster.link);
  await tab.click('Studio');
  await tab.click('Plugins');
  await tab.field('Plugin or marketplace').fill('./nowhere');
  await tab.click('Preview');
  await tab.sees('neither a folder nor a git URL');
  await tab.field('Plugin or marketplace').fill(tempFolder(marketplaceFile([])));
  await tab.click('Preview');
  await tab.sees('lists no plugins');
  await tab.field('Plugin or marketplace').fill(shop);
  await tab.click('Preview');
  await tab.click('jam');
  await tab.sees('entry for jam has no source');
  await tab.field('Find a plugin').fill('Sponge bake');
  await tab.button('tea').waitFor({ state: 'detached' });
  await tab.button('cake Bakes a sponge').waitFor();
  await tab.field('Find a plugin').fill('te');

  await tab.click('tea');
  await tab.region('Hooks').getByText('guard.sh').waitFor();
  await tab.region('Not in effect').getByText('it has no text').waitFor();
  await tab.isAccessible();
  await tab.click('Cancel');
  expect(isInstalled()).toBe(false);
  await tab.click('tea');
  await tab.click('Install');
  await tab.sees('Has broken files');
  await tab.isAccessible();

  const start = await open(muster.link);
  // The list is long, and its first entry must not be cut off by the top of the page.
  await start.page.setViewportSize({ width: 390, height: 700 });
  await start.composer.fill('/');
  await start.page.getByRole('option').first().click({ trial: true });
  await start.composer.fill('/bre');
  await start.page.getByRole('option', { name: '/tea:brew' }).click();
  await start.composer.pressSequentially('green');
  await start.composer.press('Enter');
  await start.reads('Poured.');
  expect(muster.model.requests[0].last).toContain('Brewing green');

  await tab.click('Remove tea');
  await tab.click('Remove');
  await tab.sees('No plugins yet');
  expect(isInstalled()).toBe(false);
});
