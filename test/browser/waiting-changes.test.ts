import { expect, test } from 'vitest';
import { mcp, role, script, startProject, writing } from '../workspace/approved/support.ts';
import { linkTo, startBrowser } from './browser.ts';

test('the owner sees what waits, and decides only on the diff that is shown', async (context) => {
  const { open } = await startBrowser(context, { expected: /409/ });
  const { muster, team, run, roles, text } = await startProject(context);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  const change = (path) => tab.page.getByRole('article', { name: path });
  const press = (path, name) => change(path).getByRole('button', { name }).click();

  const scout = '.muster/roles/scout.md';
  await run(
    writing({ [scout]: role('Scout', '<b>Changed.</b>'), '.husky/pre-commit': script('new'), '.mcp.json': mcp('new') }),
  );
  await tab.sees('3 changes wait for your approval');
  await tab.click('See changes');
  await change(scout).getByText('description: <b>Changed.</b>').waitFor();
  await tab.isAccessible();

  await press('.husky/pre-commit', 'Approve');
  await press('.mcp.json', 'Discard');
  await tab.sees('A change waits for your approval');
  expect([text('.husky/pre-commit'), text('.mcp.json')]).toEqual([script('new'), undefined]);

  await run(writing({ [scout]: role('Scout', 'Again.') }));
  await press(scout, 'Approve');
  await tab.sees('A file has changed since it was shown');
  expect(await roles()).toEqual({ scout: 'Works.' });
  await tab.click('Show them as they are now');
  await change(scout).getByText('description: Again.').waitFor();
  await press(scout, 'Approve');
  await tab.region('Changes that wait').waitFor({ state: 'detached' });
  expect(await roles()).toEqual({ scout: 'Again.' });
});
