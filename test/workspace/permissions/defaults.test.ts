import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

test('by default an ordinary write runs, while credentials and protected paths wait for the user', async () => {
  const leader = [
    call('write_file', { path: 'a.txt', content: 'plain\n' }),
    call('read_file', { path: '.env' }),
    call('write_file', { path: '.mcp.json', content: '{}\n' }),
    'Done.',
  ];
  const { muster, team, model } = await startTeam({ script: { leader }, files: { '.env': 'KEY=hunter2' } });
  for (const target of ['.env', '.mcp.json']) {
    const { approval } = await team.event('approval.requested', { target });
    await team.decide({ approval, allow: false });
  }
  await team.reaches('idle');
  expect(team.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['ok', 'denied', 'denied']);
  expect(team.all('approval.requested')[1].diff).toContain('+++ b/.mcp.json\n@@ -0,0 +1,1 @@\n+{}');
  expect(existsSync(join(muster.workspace, '.mcp.json'))).toBe(false);
  expect(model.requests.at(-1).text).not.toContain('hunter2');
});
