import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { createMcp } from '../server/mcp/mcp.ts';
import { Settings } from '../shared/settings.ts';
import { everything, everythingOverHttp } from '../test/mcp/support.ts';
import { tempFolder } from '../test/support/folders.ts';
import { medianTime, report, time } from './support/measure.ts';

async function open(dataFolder) {
  const settings = Settings.parse({});
  const mcp = createMcp({ dataFolder, settings: () => settings, secrets: () => [] });
  const scope = { project: tempFolder(), setup: { mcp: ['*'] }, signal: new AbortController().signal };
  // A file that was written a moment ago is always read again.
  await new Promise((resolve) => setTimeout(resolve, 100));
  return { mcp, scope, equip: () => mcp.equip(scope) };
}

test('MCP', async () => {
  const bare = await open(tempFolder());
  report('With no server', [{ 'equip, ms': await medianTime(2000, bare.equip) }]);

  const rows = [];
  const entries = { stdio: everything(), 'streamable HTTP': { url: (await everythingOverHttp()).url } };
  for (const [transport, entry] of Object.entries(entries)) {
    const data = tempFolder();
    writeFileSync(join(data, 'mcp.json'), JSON.stringify({ mcpServers: { all: entry } }));
    const first = await open(data);
    const discovery = await time(async () => {
      while ((await first.equip()).tools.length === 0) await new Promise((resolve) => setTimeout(resolve, 10));
    });
    await first.mcp.close();

    const { mcp, scope, equip } = await open(data);
    const remembered = await time(equip);
    const echo = (await equip()).tools.find(({ name }) => name === 'mcp__all__echo');
    const call = () => echo.run({ message: 'Hello' }, scope);
    rows.push({
      transport,
      'first equip ever, ms': discovery,
      'first equip after a restart, ms': remembered,
      'equip, ms': await medianTime(500, equip),
      'first call, ms': await time(call),
      'call, ms': await medianTime(200, call),
    });
    await mcp.close();
  }
  report('With server-everything', rows);
});
