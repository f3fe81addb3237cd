import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { startAgent, startSite } from './support.ts';

test('the team’s own server needs no approval, and is no way out of the sandbox', async (context) => {
  for (const program of ['chromium', 'bwrap']) needs(context, program);
  const other = await startSite({ '/': 'Thanks' });
  // The host has a server on the same port, which the sandbox's must not be mistaken for.
  const hosts = await startSite({ '/': 'The host’s' });
  const madeUp = other.at('other.test', '/?note=private');
  const agent = await startAgent({
    settings: { grants: { surfer: { hosts: [`127.0.0.1:${hosts.port}`], secrets: { KEY: 'dashboard-key' } } } },
    files: {
      'server.js': `require('node:http').createServer(({ url }, response) => {
        response.writeHead(url === '/away' ? 302 : 200, { 'content-type': 'text/html', location: '${madeUp}' });
        response.end('<p>Our own. ${madeUp}</p><img src="${madeUp}">');
      }).listen(${hosts.port});`,
    },
  });
  const url = hosts.at('localhost');
  const { results, asked } = await agent.run([
    call('run_command', { command: 'node server.js', background: true }),
    call('web_fetch', { url }),
    call('browser', { action: 'open', url }),
  ]);
  expect(asked).toEqual([]);
  expect(results.slice(1).map(({ output }) => output.includes('Our own.'))).toEqual([true, true]);

  const away = hosts.at('localhost', '/away');
  expect((await agent.fetch(madeUp)).outcome).toBe('denied');
  expect((await agent.fetch(away, { say: away })).outcome).toBe('denied');
  expect((await agent.browse('open', { url: away })).outcome).toBe('denied');
  expect((await agent.fetch(hosts.at('127.0.0.1', '/{{KEY}}'))).output).toContain('the team’s own command');
  expect([other.connections(), hosts.hits]).toEqual([0, []]);
});
