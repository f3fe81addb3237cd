import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { everythingOverHttp, smallServer } from '../../features/mcp/support.ts';
import { call } from '../../support/model.ts';
import { prepare, startMuster } from '../../support/muster.ts';
import { startEditor } from './editor.ts';

const KEY = 'key-of-the-editor-0123456789';

function editorsServer(name, env) {
  const { entry, pids } = smallServer({}, env);
  const pairs = Object.entries(entry.env).map(([key, value]) => ({ name: key, value }));
  return { pids, given: { ...entry, name, env: pairs } };
}

test('the team has the editor’s MCP servers in every turn, also on a server that ends between them', async () => {
  const shed = editorsServer('shed', { LABEL: `\${AS_IT_IS} ${KEY}`, SHED_KEY: KEY });
  const web = { type: 'http', name: 'web', url: (await everythingOverHttp()).url, headers: [] };
  const old = { type: 'sse', name: 'old', url: (await everythingOverHttp(0, 'sse')).url, headers: [] };
  const echoes = ['web', 'old'].map((name) => call(`mcp__${name}__echo`, { message: name }));
  const broken = { type: 'http', name: 'broken', url: 'nowhere', headers: [] };
  const place = await prepare({
    script: { leader: [call('mcp__shed__count'), 'One.', echoes, 'Two.'] },
  });
  const editor = await startEditor(place);
  await editor.open({ mcpServers: [shed.given, web, old, broken] });
  await editor.prompt('Count');
  await editor.prompt('Echo');
  const { requests } = place.model;
  expect(requests[0].text).toMatch(/broken cannot be used.*must start with http/);
  expect(requests[1].last).toContain(`Counted by \${AS_IT_IS} [redacted secret]`);
  expect(requests[3].last).toContain('Echo: web\nEcho: old');
});

test('on a running server no other conversation has them, and they end when theirs is at rest', async () => {
  const shed = editorsServer('shed');
  const muster = await startMuster({ script: { '*': () => 'Done.' } });
  const editor = await startEditor(muster);
  await editor.open({ mcpServers: [shed.given] });
  await editor.prompt('Go');
  const other = await muster.create();
  await other.send('Go');
  await other.reaches('idle');
  expect(muster.model.requests.map(({ tools }) => tools.includes('mcp__shed__count'))).toEqual([true, false]);
  const [pid] = shed.pids();
  await expect.poll(() => existsSync(`/proc/${pid}`), { timeout: 20_000 }).toBe(false);
});
