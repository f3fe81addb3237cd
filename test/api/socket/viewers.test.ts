import { once } from 'node:events';
import { expect, test } from 'vitest';
import { PAGE_SIZE } from '../../../shared/protocol/limits.ts';
import { assign, call, gate, thenNotes, times } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';

const seqs = (frames) => frames.filter(({ type }) => type === 'event').map(({ seq }) => seq);

test('scenario 14: among 20,000 events and eight streams, a viewer that reconnects or stops reading misses nothing', async () => {
  const [second, flood] = [gate(), gate()];
  const filler = times(100, (index) => call('team_status', { member: `nobody ${index}` }));
  const { muster, team } = await startTeam({
    settings: { limits: { workingMembers: 8 } },
    roles: { 'lead.md': roleFile('Lead', 'delegates: "*"\nmax_turns: 1000') },
    create: { role: 'lead', budget: { tokens: 1e12 } },
    env: { MUSTER_CONTEXT_WINDOW: '100000000' },
    script: {
      leader: thenNotes(
        ...times(5, () => times(20, () => filler)),
        times(8, () => assign('Talk')),
      ),
      '*': ({ agent, step }) =>
        step === 0
          ? [{ text: `${agent} begins `, until: second, more: 'and ends.' }, call('list_files', { pattern: '*' })]
          : { text: 'Flood ', until: flood, more: 'x'.repeat(1_500_000) },
    },
  });
  await team.until(() => team.drafts.size === 8 && team.state.agents[0].state === 'waiting');
  expect(team.state.seq).toBeGreaterThan(20_000);

  const fresh = await muster.watch(team.conversation, {});
  expect(fresh.events).toHaveLength(PAGE_SIZE);
  expect(fresh.state).toEqual(team.state);
  expect(fresh.drafts).toEqual(team.drafts);
  const { entries } = await fresh.request('history', { before: seqs(fresh.frames)[0] });
  expect(entries.map(({ event }) => event)).toEqual(team.events.slice(-2 * PAGE_SIZE, -PAGE_SIZE));

  const after = team.state.seq;
  const returning = await muster.watch(team.conversation, { after: after - 3000 });
  const frozen = await rawSocket(muster);
  frozen.command({ type: 'subscribe', conversation: team.conversation, after });
  await expect.poll(() => frozen.frames.at(-1)?.type).toBe('reply');
  frozen.pause();
  second.open();
  await team.until(() => team.all('tool.finished', { tool: 'list_files' }).length === 8);
  returning.connection.close();
  fresh.connection.close();
  expect(returning.events.length).toBeGreaterThanOrEqual(3000);

  flood.open();
  await team.reaches('idle');
  frozen.resume();
  expect((await once(frozen, 'close'))[0]).toBe(1013);
  const seen = seqs(frozen.frames);
  expect(seen.at(-1)).toBeLessThan(team.state.seq);
  const resumed = await muster.watch(team.conversation, { after: seen.at(-1) });
  expect([...seen, ...seqs(resumed.frames)]).toEqual(times(team.state.seq - after, (index) => after + index + 1));
});

test('leaving a conversation and coming straight back repeats nothing', async () => {
  const { muster, team } = await startTeam({ script: { leader: ['Hi.'] } });
  await team.reaches('idle');
  const connection = muster.connect();
  await connection.request('ping', {});
  const frames = [];
  connection.subscribe(team.conversation, { onFrames() {} }, 0)();
  await new Promise((onLive) =>
    connection.subscribe(team.conversation, { onFrames: (more) => frames.push(...more), onLive }, 0),
  );
  expect(seqs(frames)).toEqual(seqs(team.frames));
});
