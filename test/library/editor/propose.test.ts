import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, thenNotes } from '../../support/model.ts';
import { roleFile, startMuster, startTeam } from '../../support/muster.ts';
import { ask, outputs } from './support.ts';

const propose = (content, kind = 'role') => call('propose', { kind, content });
const asked = (team, index = 0) => team.until(() => team.all('approval.requested')[index]);

test('a fault goes back to the model, and an approved role is used in the same turn', async () => {
  const leader = thenNotes(
    propose('No header'),
    propose(roleFile('Scout')),
    call('assign', { to: 'scout', task: 'Look' }),
  );
  const { muster, team, model } = await startTeam({ script: { leader, Scout_1: ['Seen.'] } });
  const { approval, diff } = await asked(team);
  expect(outputs(team, 'propose')).toEqual([expect.stringContaining('no front matter')]);
  expect(diff).toContain('+name: Scout');
  expect(existsSync(join(muster.data, 'roles/scout.md'))).toBe(false);

  await team.decide({ approval, allow: true });
  await team.event('message.queued', { kind: 'result', from: 'Scout_1' });
  expect(model.requestsOf('Scout_1')[0].tools).not.toContain('propose');
});

test('each proposal needs its own approval, and overwrites no edit that its diff did not show', async () => {
  const leader = thenNotes(
    propose(roleFile('Scout')),
    call('propose', { kind: 'role', name: 'Scout' }),
    propose(roleFile('Scout', 'tone: dry')),
  );
  const { muster, team } = await startTeam({ script: { leader } });
  const first = await asked(team);
  expect(first.remember).toEqual([]);
  await team.decide({ approval: first.approval, allow: true });
  const { approval, diff } = await asked(team, 1);
  expect(outputs(team, 'propose')[1]).toBe(roleFile('Scout'));
  expect(diff).toContain('+tone: dry');

  const file = join(muster.data, 'roles/scout.md');
  writeFileSync(file, roleFile('Scout', 'tone: warm'));
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(outputs(team, 'propose')[2]).toContain('has changed since it was read');
  expect(readFileSync(file, 'utf8')).toContain('tone: warm');
});

test('in mode auto the user still decides, and a new skill is on offer in the same turn', async () => {
  const skill = '---\nname: tidy\ndescription: Tidies.\n---\nFold the towels.\n';
  const leader = thenNotes(propose(skill, 'skill'), call('activate_skill', { name: 'tidy' }));
  const { team, model } = await startTeam({ script: { leader }, create: { permissions: 'auto' } });
  const { approval, review } = await asked(team);
  expect(review).toBeUndefined();
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(model.requests[1].last).toContain('tidy: Tidies.');
  expect(outputs(team, 'activate_skill')).toEqual([expect.stringContaining('Fold the towels.')]);
});

test('a read-only conversation saves nothing', async () => {
  const script = { leader: thenNotes(propose(roleFile('Scout'))) };
  const { muster, team } = await startTeam({ script, create: { permissions: 'readonly' } });
  await team.event('tool.finished', { tool: 'propose', outcome: 'denied' });
  expect(existsSync(join(muster.data, 'roles/scout.md'))).toBe(false);
});

test('an MCP server is read without its secret, and keeps it when changed', async () => {
  const leader = thenNotes(
    propose('{"mcpServers": {"notes": {}}}', 'mcp'),
    call('propose', { kind: 'mcp', name: 'notes' }),
    ({ last }) =>
      propose(last.slice(last.indexOf('{'), last.lastIndexOf('}') + 1).replace('old-notes', 'new-notes'), 'mcp'),
  );
  const muster = await startMuster({ script: { leader } });
  const entry = { command: 'old-notes', env: { API_KEY: 'secret-0123456789' }, enabled: false };
  await ask(muster, 'PUT', '/mcp/notes', entry);
  const team = await muster.create();
  await team.send('Go');
  const { approval, diff, reason } = await asked(team);
  expect(outputs(team, 'propose')[0]).toContain('it needs a command or a url');
  expect(diff).toMatch(/^\+.*new-notes/m);
  expect(reason).toContain('outside the sandbox');
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  const saved = JSON.parse(readFileSync(join(muster.data, 'mcp.json'), 'utf8'));
  expect(saved.mcpServers.notes).toEqual({ ...entry, command: 'new-notes' });
  expect(JSON.stringify(team.events)).not.toContain(entry.env.API_KEY);
});
