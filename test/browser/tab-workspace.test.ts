import { realpathSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startTeam } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

/** Imports a copy of `team` through the page, and gives the workspace that it landed in. */
async function importInto({ page, click, reads }, muster, team) {
  const file = await muster.api(`/conversations/${team.conversation}/export?format=jsonl`);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click('Import a conversation')]);
  await chooser.setFiles({ name: 'a.jsonl', mimeType: 'text/plain', buffer: Buffer.from(await file.text()) });
  await reads('Hello.');
  const { conversations } = await (await muster.api('/conversations')).json();
  return conversations.find(({ id }) => id !== team.conversation).workspace;
}

test('an import lands in the workspace that the link named', async (context) => {
  const { muster, team } = await startTeam({ script: { leader: ['Hello.'] } });
  await team.event('round.finished');
  const workspace = realpathSync(tempFolder());
  const tab = await (await startBrowser(context)).open(`${muster.link}&workspace=${encodeURIComponent(workspace)}`);
  expect(await importInto(tab, muster, team)).toBe(workspace);
});
