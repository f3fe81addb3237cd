import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';

const patch = async (muster, body) =>
  (await muster.api('/settings', { method: 'PATCH', body: JSON.stringify(body) })).json();

test('a patch changes only what it names, applies at once, and null restores a default', async () => {
  const muster = await startMuster({ settings: { limits: { depth: 2 } } });
  expect(await patch(muster, { permissions: 'ask', limits: { maxTurns: 7 } })).toMatchObject({
    limits: { depth: 2, maxTurns: 7 },
  });
  expect((await muster.create()).state.permissions).toBe('ask');
  expect((await patch(muster, { limits: { depth: null } })).limits).toMatchObject({ depth: 3, maxTurns: 7 });
  expect((await patch(muster, { limits: { depth: 'deep' } })).error.message).toContain('limits.depth');
  expect(JSON.parse(readFileSync(join(muster.data, 'settings.json'), 'utf8'))).toEqual({
    permissions: 'ask',
    limits: { maxTurns: 7 },
  });
});

test('secrets are stored for the owner alone, never returned, and survive being sent back hidden', async () => {
  const muster = await startMuster({ script: { leader: ['Hi.'] }, env: { DASHBOARD: 'from-the-environment' } });
  const variable = ['$', '{DASHBOARD}'].join('');
  const shown = await patch(muster, {
    search: { provider: 'brave', apiKey: 'brave-key-12345' },
    grants: { worker: { secrets: { KEY: variable } } },
  });
  expect(shown).toMatchObject({ search: { apiKey: '(hidden)' }, grants: { worker: { secrets: { KEY: variable } } } });
  await patch(muster, shown);
  const file = join(muster.data, 'settings.json');
  expect(readFileSync(file, 'utf8')).toContain('brave-key-12345');
  expect(statSync(file).mode & 0o077).toBe(0);

  const team = await muster.create();
  await team.send('brave-key-12345 and from-the-environment');
  await team.reaches('idle');
  expect(JSON.stringify(team.frames) + muster.model.requests[0].raw).not.toMatch(/brave-key|from-the/);
});

test('an agent’s context is exactly its latest request, now or as of an earlier event', async () => {
  const { muster, team, model } = await startTeam({
    script: { leader: thenNotes(assign('Look')), Worker_1: [call('list_files', { pattern: '*' }), hang('Looking')] },
  });
  await team.streams('Looking');
  const shown = async (query) => {
    const { system, messages, tools } = await (
      await muster.api(`/conversations/${team.conversation}/context?agent=worker_1${query}`)
    ).json();
    return { texts: [system, ...messages.map(({ text }) => text)], tools: tools.map(({ name }) => name) };
  };
  const [first, second] = model
    .requestsOf('Worker_1')
    .map(({ body, tools }) => ({ texts: body.messages.map(({ content }) => content ?? ''), tools }));
  expect(await shown('')).toEqual(second);
  await team.stop({ agent: 'Worker_1', dismiss: true });
  const seq = team.events.findIndex(({ type, agent }) => type === 'round.started' && agent === 'Worker_1') + 1;
  expect(await shown(`&seq=${seq}`)).toEqual(first);
});
