import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';
import { openTeam } from './open-team.ts';

test('a workspace says what became of its set-up, until that is dismissed or more is left out', async (context) => {
  const { open } = await startBrowser(context);
  const permissions = { deny: ['Read(.env)', 'Bash(<b>rm'], allow: ['Bash(npm test *)'] };
  const muster = await startMuster({
    script: {},
    files: { 'CLAUDE.md': 'Use tabs.', '.claude/settings.json': JSON.stringify({ permissions, statusLine: {} }) },
  });
  const tab = await open(muster.link);
  await tab.sees('Waiting for trust (1): permission rules');
  await tab.isAccessible();
  await tab.click('Review');
  await tab.sees('allow Bash(npm test *)');
  await tab.click('Trust workspace');
  await tab.page.getByText('Waiting for trust').waitFor({ state: 'detached' });

  await tab.page.getByRole('link', { name: 'See each item' }).click();
  await tab.region('In effect').getByText('allow Bash(npm test *)').waitFor();
  expect(await tab.region('Broken').innerText()).toMatch(/deny Bash\(<b>rm\s+It must have the form/);
  expect(await tab.region('Not supported').innerText()).toContain('statusLine');
  await tab.isAccessible();

  await tab.page.goBack();
  await tab.click('Dismiss the set-up summary');
  const answered = tab.page.waitForResponse(/set-up/);
  await tab.page.reload();
  await (await answered).finished();
  await tab.composer.fill('Still here');
  expect(await tab.page.getByText('Muster found your set-up').count()).toBe(0);
  writeFiles(muster.workspace, { '.cursorrules': 'Use spaces.' });
  await tab.page.reload();
  await tab.sees('Not supported (2): instructions and settings');
});

test('an approval is kept with an edited rule, which can be changed and removed', async (context) => {
  const write = (path) => call('write_file', { path, content: 'Text.' });
  const { muster, team, tab } = await openTeam(context, {
    create: { permissions: 'ask' },
    script: { leader: [write('docs/a.md'), write('docs/b.md'), 'Both are written.', write('docs/c.md')] },
  });
  await tab.click('Keep for this workspace');
  expect(await tab.field('Change').inputValue()).toBe('docs/a.md');
  await tab.field('Change').fill('docs/**');
  await tab.isAccessible();
  await tab.click('Allow and keep');
  await tab.reads('Both are written.');
  expect(team.all('approval.requested')).toHaveLength(1);

  await tab.page.goto(`${muster.url}/#/settings/access`);
  await tab.click('Edit docs/**');
  await tab.field('Change').fill('docs/*.md');
  await tab.click('Save');
  await tab.button('Edit docs/*.md').waitFor();
  await tab.isAccessible();
  await tab.click('Remove docs/*.md');
  await tab.sees('None yet');
  await team.send('One more');
  await team.event('approval.requested', { target: 'docs/c.md' });
});
