import { expect, test } from 'vitest';
import { hostedServer } from '../features/mcp/hosted-server.ts';
import { givenServer, readOnly, startWith } from '../features/mcp/support.ts';
import { call } from '../support/model.ts';
import { linkTo, startBrowser } from './browser.ts';

test('the owner signs in to a server from the page, is told of a refusal, and signs out', async (context) => {
  const { open } = await startBrowser(context, { expected: /status of 409/ });
  const hosted = await hostedServer();
  const muster = await startWith({ hosted: { url: hosted.url } });
  const tab = await open(muster.link);
  await tab.click('Settings');
  await tab.page.getByRole('link', { name: 'MCP servers' }).click();
  await tab.click('Connect');
  await tab.sees('Needs a sign-in');
  await tab.isAccessible();

  hosted.provider.authorize = (_, { redirectUri, state }, response) =>
    response.redirect(`${redirectUri}?error=access_denied&state=${state}`);
  await tab.click('Sign in');
  await tab.sees('The sign-in failed. It answered "access_denied"');
  delete hosted.provider.authorize;
  for (const name of ['Models', 'MCP servers']) await tab.page.getByRole('link', { name, exact: true }).click();
  await tab.sees('Needs a sign-in');
  expect(await tab.page.getByRole('alert').count()).toBe(0);

  await tab.click('Sign in');
  await tab.region('hosted').getByText('Connected').waitFor();
  expect(tab.page.url()).toBe(`${muster.url}/#/settings/mcp`);
  expect((await muster.run([call('mcp__hosted__greet')])).results).toEqual(['Welcome back']);

  await tab.click('Sign out');
  await tab.sees('Needs a sign-in');
});

test("a server's question is answered in its card", async (context) => {
  const { open } = await startBrowser(context);
  const properties = { room: { type: 'string', title: 'Room', enum: ['Garden', 'Cellar'] } };
  const asks = { message: 'Where will you sit?', requestedSchema: { type: 'object', properties, required: ['room'] } };
  const muster = await startWith({ inn: givenServer([readOnly('book', { asks })]) });
  await muster.connectTo('inn');
  const team = await muster.begin([call('mcp__inn__book')]);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.needsYou.getByText('The MCP server inn asks: Where will you sit?').waitFor();
  await tab.needsYou.getByRole('button', { name: 'Cellar' }).click();
  await tab.reads('Done.');
  expect(team.all('tool.finished')[0].output).toContain('{"room":"Cellar"}');
});
