import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('the role, workspace, mode, model and budget outlast a reload and start the conversation', async (context) => {
  const { open } = await startBrowser(context, { expected: /status of 400/ });
  const muster = await startMuster({ script: { leader: ['Translated.'] } });
  const entry = { baseUrl: muster.model.url, model: 'small-one', prices: { input: 1, output: 2 } };
  await muster.api('/models/entry', { method: 'PUT', body: JSON.stringify({ name: 'small', entry }) });
  const workspace = tempFolder({ '.muster/roles/translator.md': roleFile('Translator') });
  const tab = await open(muster.link);

  await tab.page.getByRole('button', { name: 'Workspace: ' }).click();
  await tab.field('Another folder').fill('~/missing');
  await tab.click('Use');
  await tab.sees(`${muster.environment.HOME}/missing is not a folder`);
  await tab.isAccessible();
  await tab.field('Another folder').fill(workspace);
  await tab.click('Use');
  await tab.click('Who works: Team');
  await tab.button(/^Translator/).waitFor();
  expect(await tab.button(/^\w+ Reviewer/).allInnerTexts()).toEqual([expect.stringMatching(/^Code Reviewer/)]);
  await tab.click(/^Translator/);
  await tab.choose('Permission mode', 'Read only');
  await tab.choose('Model', 'small');
  await tab.click('Budget: No budget');
  await tab.field('Dollars').fill('2.5');
  await tab.field('Tokens').fill('90000');
  await tab.click('Set budget');

  await tab.page.reload();
  await tab.sees('What should the Translator do?');
  await tab.isAccessible();
  await tab.say('Go');
  await tab.reads('Translated.');
  const team = await muster.watch(tab.page.url().split('/').at(-1));
  await team.event('conversation.created', { workspace, permissions: 'readonly', budget: 90_000, budgetUsd: 2.5 });
  await team.event('agent.spawned', { role: 'translator' });
  expect(muster.model.requests[0].body.model).toBe('small-one');

  await tab.click('New conversation');
  await tab.button('Who works: Team').waitFor();
});

test('trust is offered with what it would run, and a missing sandbox is named', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: { leader: ['Hello.'] },
    env: { PATH: tempFolder() },
    files: {
      '.mcp.json': JSON.stringify({ mcpServers: { notes: { command: 'notes-server', args: ['--all'] } } }),
      '.muster/roles/team-leader.md':
        '---\nid: team-leader\nname: Team Leader\ndescription: Leads.\n---\nLead in verse.\n',
    },
  });
  const tab = await open(muster.link);
  const sandbox = await (await muster.api('/sandbox')).json();
  await tab.sees(sandbox.reason);
  await tab.click('Review');
  await tab.sees('notes-server --all');
  await tab.sees('team-leader.md');
  await tab.isAccessible();
  await tab.click('Trust workspace');
  await tab.button('Review').waitFor({ state: 'detached' });
  expect((await (await muster.api('/settings')).json()).trusted).toEqual([muster.workspace]);
  await tab.say('Go');
  await tab.reads('Hello.');
  expect(muster.model.requests[0].text).toContain('Lead in verse.');
});
