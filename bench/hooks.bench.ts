import { expect, test } from 'vitest';
import { createHost, NO_SERVER } from '../server/app/host.ts';
import { createHooks } from '../server/features/hooks/hooks.ts';
import { DataFolder } from '../server/platform/data/data-folder.ts';
import { prepareCall, unattended } from '../server/team/calls/call-path.ts';
import { on } from '../test/features/hooks/support.ts';
import { tempFolder } from '../test/support/folders.ts';
import { startCaller } from './support/drive.ts';
import { medianTime, report } from './support/measure.ts';

const CALLS = 10_000;

test('the call path alone, with no hooks', async () => {
  const workspace = tempFolder();
  const options = { workspace, roles: [], skills: [], workflows: [], env: {} };
  const hooks = createHooks(createHost(new DataFolder(tempFolder()), options, NO_SERVER));
  const scope = { conversation: 'c', agent: 'leader', role: 'team-leader', project: workspace, workspace };
  const request = { tool: { prepare: () => ({ run: async () => '' }) }, args: {}, scope, moment: unattended({}) };
  async function microseconds(middleware) {
    const all = await medianTime(9, async () => {
      for (let count = 0; count < CALLS; count++) await (await prepareCall(middleware, request)).run(scope);
    });
    return (all * 1000) / CALLS;
  }
  const [without, withFeature] = [await microseconds([]), await microseconds([hooks])];
  report('Microseconds for a call', [{ 'without the feature': without, 'with it': withFeature }]);
  expect(withFeature - without).toBeLessThan(20);
});

test('a turn with one read_file', async () => {
  const cases = {
    none: undefined,
    'one for another tool': on('PreToolUse', 'Bash', 'true'),
    'one that runs `true` in the sandbox': on('PreToolUse', 'Read', 'true'),
  };
  const rows = [];
  for (const [name, hooks] of Object.entries(cases)) {
    const muster = await startCaller({ files: { 'a.txt': 'A' }, settings: { hooks } });
    await muster.callCost('read_file', { path: 'a.txt' });
    rows.push({ hooks: name, ...(await muster.callCost('read_file', { path: 'a.txt' }, { count: 21 })) });
    await muster.kill('SIGTERM');
  }
  report('Milliseconds for a turn', rows);
});
