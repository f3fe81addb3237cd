import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startWithVendors, VENDORS } from './vendors.ts';

// Codex edits with a command, and never asks.
test.for(['claude', 'gemini', 'opencode'])('in the mode ask, %s edits only through the team’s tools', async (name) => {
  const { edit, team: teamTool, filesToAsk } = VENDORS[name];
  const calls = [teamTool('write_file', { path: 'new/added.txt', content: 'tres\n' })];
  const script = ({ step }) => (step ? { text: 'Done.' } : { calls });
  const { muster, models } = await startWithVendors({ [name]: script }, { files: filesToAsk });
  const team = await muster.create({ permissions: 'ask', model: `agent/${name}` });
  await team.send('Go');
  const { approval, diff } = await team.event('approval.requested', { target: 'new/added.txt' });
  expect(diff).toContain('+tres');
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(readFileSync(join(muster.workspace, 'new/added.txt'), 'utf8')).toBe('tres\n');
  const offered = JSON.stringify(models[name].requests[0].body.tools);
  expect(offered).toContain(`"name":"${calls[0].tool}"`);
  expect(offered).not.toContain(`"name":"${edit().tool}"`);
});

test('Gemini is denied its own web_fetch and keeps the team’s, which has the same name', async () => {
  const calls = [{ tool: 'web_fetch', args: { prompt: 'Read http://localhost/' } }];
  const { muster, models } = await startWithVendors({ gemini: ({ step }) => (step ? { text: 'Done.' } : { calls }) });
  const team = await muster.create({ model: 'agent/gemini' });
  await team.send('Go');
  await team.event('round.finished', { text: 'Done.' });
  const [first, second] = models.gemini.requests;
  expect(JSON.stringify(first.body.tools)).toContain('"name":"mcp_team_web_fetch"');
  expect(second.raw).toContain('denied by policy');
});
