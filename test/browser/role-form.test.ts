import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, thenNotes, times } from '../support/model.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

const auditor = ({ name = 'Auditor', tools = 'Read, Grep', more = '' } = {}) =>
  `---\n# Ours\nid: auditor\nname: ${name} # shown\ncolor:   red\ndescription: Audits.\ntools: ${tools}\n${more}---\nYou audit.\n`;
const crlf = (text) => text.replaceAll('\n', '\r\n');

async function openAuditor(context, browser) {
  const { open } = await startBrowser(context, browser);
  const muster = await startMuster({ script: {}, files: { '.muster/roles/auditor.md': crlf(auditor()) } });
  const tab = await open(muster.link);
  await tab.page.getByRole('heading', { level: 1 }).waitFor();
  await tab.page.goto(`${muster.url}/#/studio`);
  await tab.click(/^auditor/);
  const saved = () => readFileSync(join(muster.workspace, '.muster/roles/auditor.md'), 'utf8');
  async function save() {
    await tab.click('Save');
    await tab.button('Discard').waitFor({ state: 'detached' });
    return saved();
  }
  return { tab, save, saved, text: tab.field('File text') };
}

test('the form changes only its own fields of the file, and follows the text', async (context) => {
  const { tab, save, text } = await openAuditor(context);
  await tab.field('Name').fill('Chief');
  await tab.field('Name').pressSequentially(' auditor: one', { delay: 15 });
  await tab.field('Run commands').check();
  await tab.field('Search in files').uncheck();
  const [, model] = await tab.field('Model').getByRole('option').allTextContents();
  await tab.field('Model').selectOption(model);
  await tab.isAccessible();
  expect(await save()).toBe(
    crlf(auditor({ name: '"Chief auditor: one"', tools: 'Read, Bash', more: `model: ${model}\n` })),
  );

  await text.fill('---\nname: A\nname: B\n---\nYou audit.');
  await tab.region('Role form').getByText('at line 3: keys must be unique').waitFor();
  expect(await tab.field('Name').isDisabled()).toBe(true);
  await text.fill(auditor({ name: 'Typed', more: 'disallowedTools: Bash\n' }));
  await expect.poll(() => tab.field('Name').inputValue()).toBe('Typed');
  expect(await tab.field('Search in files').isChecked()).toBe(true);
  expect(await tab.field('Run commands').isDisabled()).toBe(true);
});

test('while the server is slow, nothing that is typed in the form or the text is lost', async (context) => {
  const { tab, saved, text } = await openAuditor(context);
  await tab.field('Name').click();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await tab.page.route('**/role/form?*', (route) => held.then(() => route.continue()));
  await tab.field('Edit files').check();
  await tab.field('Name').fill('Later');
  await text.fill(`${auditor()}And more.`);
  expect(await tab.button('Save').isDisabled()).toBe(true);
  await text.press('ControlOrMeta+s');
  release();
  await tab.button('Discard').waitFor({ state: 'detached' });
  expect(saved()).toBe(crlf(`${auditor({ name: 'Later', tools: 'Read, Grep, Edit' })}And more.`));
});

test('a phone shows the form or the text', async (context) => {
  const { tab, text } = await openAuditor(context, { viewport: { width: 390, height: 844 }, hasTouch: true });
  await tab.field('Use a browser').check();
  expect(await text.isVisible()).toBe(false);
  await tab.click('Text');
  await expect.poll(() => text.inputValue()).toBe(auditor({ tools: 'Read, Grep, browser' }));
  expect(await text.isVisible()).toBe(true);
});

test('a team is made by ticking members, and runs a job with only those', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    roles: Object.fromEntries(
      ['Auditor', ...times(20, (n) => `Clerk${n}`)].map((name) => [`${name}.md`, roleFile(name)]),
    ),
    script: {
      leader: thenNotes(
        call('assign', { to: 'generalist', task: 'Help.' }),
        call('assign', { to: 'auditor', task: 'Audit the totals.' }),
      ),
      Auditor_1: [['The totals hold.']],
    },
  });
  const tab = await open(muster.link);
  await tab.choose('Who works', 'New team');
  await tab.field('Name').fill('Audit Team');
  await tab.field('Auditor').check();
  await tab.sees('A search finds');
  await tab.field('Search members').fill('resea');
  await tab.field('Researcher').check();
  await tab.click('Save');
  await tab.button('Try team').waitFor();
  expect(readFileSync(join(muster.data, 'roles/audit-team.md'), 'utf8')).toContain('delegates: [auditor, researcher]');

  await tab.click('New conversation');
  await tab.choose('Who works', 'Audit Team A leader with Auditor, Researcher.');
  await tab.sees('What should the Audit Team do?');
  await tab.say('Check the books');
  await tab.reads('The totals hold.');
  await tab.agent('Auditor_1').waitFor();
  expect(await tab.agent('Generalist_1').count()).toBe(0);

  const panes = tab.page.getByRole('group', { name: 'Panes' });
  for (const name of ['Team', 'Tasks', 'Workflow', 'Commands', 'Changes', 'Results'])
    expect((await panes.getByText(name).boundingBox()).width, name).toBeGreaterThan(40);
});
