import { readFileSync } from 'node:fs';
import { test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

const TRIAGE = readFileSync(new URL('../../workflows/bug-fix-triage/WORKFLOW.md', import.meta.url), 'utf8');

async function openWith(context, files) {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {}, files });
  const tab = await open(muster.link);
  const entry = (name) => tab.page.getByRole('navigation', { name: 'Files' }).getByRole('button', { name });
  async function trustAt(words) {
    await tab.sees(words);
    await tab.isAccessible();
    await tab.click('Review');
    await tab.click('Trust workspace');
    await tab.page.getByText(words).waitFor({ state: 'detached' });
  }
  return { muster, tab, entry, trustAt };
}

test("a workspace role's knowledge says that it needs trust, and offers it", async (context) => {
  const { tab, entry, trustAt } = await openWith(context, { '.muster/roles/auditor.md': roleFile('Auditor') });
  await tab.click('Studio');
  await entry('auditor').click();
  await tab.click('Knowledge');
  await trustAt('cannot search its documents until you trust');
});

test("a workspace's copy of a built-in workflow says that it needs trust, and offers it", async (context) => {
  const { tab, entry, trustAt } = await openWith(context, { '.muster/workflows/bug-fix-triage/WORKFLOW.md': TRIAGE });
  await tab.sees('own workflows are held back');
  await tab.click('Studio');
  await tab.click('Workflows');
  await entry(/bug-fix-triage\s*Needs trust/).click();
  await trustAt('held back until you trust');
  await entry(/bug-fix-triage\s*Workspace/).waitFor();
});

test('a file that is dropped in or changed shows while the window keeps its focus', async (context) => {
  const { muster, tab, entry } = await openWith(context);
  await tab.click('Studio');
  await entry('researcher').waitFor();
  writeFiles(muster.workspace, { '.claude/agents/auditor.md': roleFile('Auditor') });
  await entry('auditor').click();
  await tab.field('File text').waitFor();
  writeFiles(muster.workspace, { '.claude/agents/auditor.md': roleFile('Auditor', 'skills: nothing') });
  await tab.sees('no such enabled skill: nothing');
});
