import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startWith } from '../features/mcp/support.ts';
import { call } from '../support/model.ts';

test('routes, commands and tool calls are refused with the field’s real name and what it must be', async () => {
  const muster = await startWith();
  expect((await muster.json('POST', '/tokens', { access: 'viewer' })).error).toEqual({
    code: 'invalid',
    message: 'name is missing, and must be text.',
    fields: [{ path: ['name'], problem: 'is missing, and must be text' }],
  });
  await expect(muster.create({ budget: { tokens: 1.5 } })).rejects.toMatchObject({
    message: 'budget.tokens must be a whole number, not 1.5.',
    fields: [{ path: ['budget', 'tokens'] }],
  });
  const { results } = await muster.run([call('read_file', { path: ['a'] })]);
  expect(results[0]).toContain('path must be text, not a list.');
  const { error } = await (await muster.api('/settings', { method: 'PATCH', body: '{"apiKey": s3cret}' })).json();
  expect(error.message).toBe('This is not JSON. Check its quotation marks, commas and brackets.');
});

test('an MCP server that cannot be used says why and what to do', async () => {
  const ANSWERS = {
    '/missing': [404, 'text/html', '<html>Not here</html>'],
    '/locked': [401, 'text/plain', 'No entry'],
    '/page': [200, 'text/html', '<html>Welcome</html>'],
    '/other': [200, 'application/json', '{"hello": 1}'],
    '/torn': [200, 'application/json', '{"hel'],
  };
  const site = createServer(({ url }, response) => {
    const [status, type, body] = ANSWERS[url];
    response.writeHead(status, { 'content-type': type, connection: 'close' }).end(body);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const at = `http://127.0.0.1:${site.address().port}`;
  const muster = await startWith();
  async function faultOf(entry) {
    muster.configure({ a: entry });
    return (await muster.connectTo('a')).servers[0].error;
  }
  expect(await faultOf({ command: 'no-such-program' })).toBe(
    'The program no-such-program was not found, or cannot be run. Install it, or give its full path.',
  );
  expect(await faultOf({ command: 'sh', args: ['-c', 'printf "\\033[31mNo key\\033[0m" >&2; exit 3'] })).toBe(
    'Its process ended with code 3. No key',
  );
  expect(await faultOf({ url: `${at}/missing` })).toMatch(/^It answered HTTP 404. Check the address/);
  expect(await faultOf({ url: `${at}/locked` })).toContain('said "No entry". Check the key');
  for (const path of ['/page', '/other', '/torn'])
    expect(await faultOf({ url: at + path })).toMatch(/^Its answer is not that of an MCP server. Check/);
  expect(await faultOf({ url: `${at.replace('//', '//me:word@')}/page` })).toMatch(/^Its address holds a password/);
  await once(site.close(), 'close');
  expect(await faultOf({ url: at })).toMatch(/^It cannot be reached. The connection was refused. Check/);
});
