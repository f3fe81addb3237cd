import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, thenNotes } from '../support/model.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { startBrowser, UNREACHABLE } from './browser.ts';

const AUDITOR = roleFile('Auditor');

async function openStudio(context, options, browser) {
  const { open } = await startBrowser(context, browser);
  const muster = await startMuster({ script: {}, ...options });
  const tab = await open(muster.link);
  await tab.click('Studio');
  const files = tab.page.getByRole('navigation', { name: 'Files' });
  const entry = (name) => files.getByRole('button', { name });
  const save = async () => {
    await tab.click('Save');
    await tab.button('Discard').waitFor({ state: 'detached' });
  };
  async function exported(choice) {
    await tab.click('Export');
    const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.click(choice)]);
    return readFileSync(await download.path(), 'utf8');
  }
  return { muster, tab, files, entry, save, exported, text: tab.field('File text') };
}

test('a role is created, used by the leader, edited and deleted', async (context) => {
  const finding = { title: 'Totals are off by one', evidence: 'See `sum`.', status: 'confirmed', files: ['sum.js'] };
  const { muster, tab, entry, save, exported, text } = await openStudio(context, {
    files: { 'sum.js': 'export const sum = 41;' },
    script: {
      leader: thenNotes(call('assign', { to: 'auditor', task: 'Audit the totals.' })),
      Auditor_1: [[call('record_finding', finding)], ['Audited.']],
    },
  });
  const file = join(muster.data, 'roles/auditor.md');
  await tab.button('New role').dblclick();
  await entry('New Role').first().waitFor();
  expect(await entry('New Role').count()).toBe(1);
  await text.fill('---\nname: [\n---\nYou work.');
  await expect.poll(() => tab.button('Save').isDisabled()).toBe(true);
  await tab.isAccessible();
  await text.fill(AUDITOR);
  await save();
  expect(readFileSync(file, 'utf8')).toBe(AUDITOR);

  await tab.click('New conversation');
  await tab.say('Go');
  await tab.reads('Audited.');
  await tab.click('Results');
  await tab.region('Results').getByText(finding.title).waitFor();
  expect(await exported('As Markdown')).toContain(finding.title);
  await tab.isAccessible();
  await tab.region('Results').getByRole('button', { name: 'sum.js' }).click();
  await tab.sees('41');
  await tab.click('Close');

  await tab.click('Studio');
  await tab.click('Findings');
  expect(JSON.parse(await exported('As JSON'))).toMatchObject([finding]);
  await tab.click('Dashboard');
  await tab.region('Tools').getByText('record_finding').waitFor();
  await tab.isAccessible();
  await tab.page.getByRole('link', { name: 'Audit the totals.' }).click();
  await tab.reads('Audited.');

  await tab.click('Studio');
  await text.fill(`${AUDITOR}Be strict.`);
  await tab.page.reload();
  expect(await text.inputValue()).toContain('Be strict.');
  await save();
  expect(readFileSync(file, 'utf8')).toContain('Be strict.');

  await tab.click('File actions');
  await tab.click('Delete…');
  await tab.click('Delete for good');
  await entry('auditor').waitFor({ state: 'detached' });
  expect(existsSync(file)).toBe(false);
});

test('a draft outlives a change to its file, and a role takes documents and is tried alone', async (context) => {
  const { muster, tab, entry, save, text } = await openStudio(
    context,
    { files: { '.muster/roles/auditor.md': AUDITOR }, script: { leader: [['Alone and well.']] } },
    { expected: /409/ },
  );
  const file = join(muster.workspace, '.muster/roles/auditor.md');
  await entry('auditor').click();
  await text.fill(`${AUDITOR}Mine.`);
  writeFileSync(file, `${AUDITOR}Theirs.`);
  await text.press('ControlOrMeta+s');
  await tab.sees('has changed since you began');
  expect(readFileSync(file, 'utf8')).toContain('Theirs.');
  await tab.click('Keep my text');
  await save();
  expect(readFileSync(file, 'utf8')).toContain('Mine.');

  await tab.click('Knowledge');
  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Upload')]);
  await chooser.setFiles({ name: '规则 & more.md', mimeType: 'text/markdown', buffer: Buffer.from('Count twice.') });
  await tab.sees('1 passage');
  const [again] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Upload')]);
  await again.setFiles({ name: '规则 & more.md', mimeType: 'text/markdown', buffer: Buffer.from('Count once.') });
  await tab.sees('This erases the 规则 & more.md that the role has now.');
  await tab.click('Cancel');
  await tab.isAccessible();
  await tab.click('Remove 规则 & more.md');
  await tab.click('Remove');
  await tab.sees('Upload text, PDF');

  await tab.click('Try alone');
  await tab.field('Job').fill('Say how you are.');
  await tab.click('Start');
  await tab.reads('Alone and well.');
  expect((await (await muster.api('/roles/auditor/dashboard')).json()).runs).toBe(1);
});

test('unsaved text stays while the server is down, and when its file or workspace is deleted', async (context) => {
  const { muster, tab, entry, save, text } = await openStudio(
    context,
    { files: { '.muster/roles/auditor.md': AUDITOR } },
    { expected: new RegExp(`40[04]|${UNREACHABLE.source}`) },
  );
  await entry('auditor').click();
  await text.fill(`${AUDITOR}Mine.`);
  await muster.kill();
  await tab.click('Save');
  await tab.page.getByRole('alert').getByText('cannot be reached').waitFor();
  rmSync(join(muster.workspace, '.muster/roles/auditor.md'));
  await muster.start();
  await tab.field('Available in').waitFor();
  await save();
  expect(readFileSync(join(muster.data, 'roles/auditor.md'), 'utf8')).toBe(`${AUDITOR}Mine.`);

  await text.fill(`${AUDITOR}More.`);
  rmSync(muster.workspace, { recursive: true });
  await tab.page.reload();
  await tab.sees('is not a folder that Muster can open');
  expect(await text.inputValue()).toBe(`${AUDITOR}More.`);
});

test('a library of 2,000 is searched, and shows what is refused or shadowed', async (context) => {
  const many = Array.from({ length: 2000 }, (_, n) => [`r${n}.md`, roleFile(`Clerk${n}`)]);
  const { tab, files, entry } = await openStudio(context, {
    roles: { ...Object.fromEntries(many), 'broken.md': '---\nname: [\n---\nText', 'r.md': roleFile('Researcher') },
  });
  await entry(/broken\.md\s*Refused/).waitFor();
  expect(await files.getByRole('button').count()).toBeLessThan(100);
  await tab.isAccessible();
  await tab.field('Search roles').fill('shadowed');
  await entry(/researcher\s*Shadowed/).waitFor();
  await tab.field('Search roles').fill('CLERK1999');
  await entry('clerk1999').click();
  await tab.click('File actions');
  await tab.click('Duplicate…');
  await tab.click('Duplicate');
  await entry(/clerk1999-copy\s*Yours/).waitFor();
});

test('skills are disabled, guarded and completed, and a workflow has a preview', async (context) => {
  const { muster, tab, entry, save, text } = await openStudio(context, { script: { leader: [['Hello.']] } });
  const skills = async () => (await (await muster.api('/settings')).json()).skills;
  await tab.click('Workflows');
  await tab.click('New workflow');
  await text.fill((await text.inputValue()).replace('name: Work', 'name: Dig deep'));
  await tab.region('Preview').getByText('Dig deep').first().waitFor();
  await save();
  await entry(/new-workflow\s*Yours/).waitFor();
  await tab.isAccessible();

  await tab.click('Skills');
  for (const name of ['tidy-up', 'tidy-down']) {
    await tab.click('New skill');
    await text.fill((await text.inputValue()).replace('new-skill', name));
    await save();
    await entry(new RegExp(`${name}\\s*Yours`)).waitFor();
  }
  await tab.field('Enabled').click();
  await entry(/tidy-down\s*Disabled/).waitFor();
  await tab.click('Suggestions and guards');
  await tab.field('Suggest skills').click();
  await tab.field('Tool or pattern').fill('write_file');
  await tab.field('Skill').selectOption('tidy-up');
  await tab.click('Add guard');
  await expect.poll(skills).toEqual({ disabled: ['tidy-down'], suggest: true, guards: { write_file: 'tidy-up' } });
  await tab.isAccessible();
  await tab.click('Close');

  await tab.click('New conversation');
  await tab.say('Hi');
  await tab.reads('Hello.');
  await tab.composer.fill('Use //tidy');
  await tab.page.getByRole('option', { name: '//tidy-up' }).waitFor();
  expect(await tab.page.getByRole('option', { name: '//tidy-down' }).count()).toBe(0);
  await tab.composer.press('Tab');
  expect(await tab.composer.inputValue()).toBe('Use //tidy-up ');
});
