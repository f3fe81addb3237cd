import { expect, onTestFinished, test, vi } from 'vitest';
import { localAlarms } from '../../../server/features/schedules/alarms.ts';
import { createSchedules } from '../../../server/features/schedules/schedules.ts';
import { localSignals } from '../../../server/platform/signals.ts';
import { emptyState } from '../../../shared/state/apply-event.ts';

const HOUR = 3_600_000;

function recordsInMemory() {
  const kept = new Map();
  return {
    records: async () => [...kept.values()],
    putRecord: async (_, id, json, version) =>
      (kept.get(id)?.version ?? 0) === version && Boolean(kept.set(id, { id, json, version: version + 1 })),
  };
}

/** Schedules on a fake clock, whose runs end at once. Returns the times at which a task was sent, in UTC. */
async function startAt(now, when, timeZone, servers = 1) {
  vi.useFakeTimers({
    now: new Date(now),
    toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
  });
  const sent = [];
  const service = {
    stateOf: async () => emptyState(),
    async perform({ type }) {
      if (type === 'send') sent.push(new Date().toISOString().slice(5, 16));
      return { conversation: crypto.randomUUID(), entries: [] };
    },
  };
  const host = {
    ...service,
    records: recordsInMemory(),
    signals: localSignals(),
    secrets: () => [],
    workspaceAt: () => '/',
    defaultPermissions: () => 'ask',
    use: () => ({ catalog: { roles: () => [{ id: 'team-leader' }] } }),
  };
  const all = Array.from({ length: servers }, () => createSchedules({ ...host, alarms: localAlarms() }));
  onTestFinished(() => Promise.all(all.map((each) => each.close())).then(vi.useRealTimers));
  for (const each of all) each.start();
  const [schedules] = all;
  const body = JSON.stringify({ name: 'Nightly', task: 'Go', when, timeZone });
  expect((await schedules.routes.request('/schedules', { method: 'POST', body })).status).toBe(200);
  return sent;
}

test.each([
  ['skip', '30 2 * * *', 'America/New_York', '2027-03-13T00:00Z', 72, '03-13T07:30 03-14T07:00 03-15T06:30'],
  ['repeat', '30 1 * * *', 'America/New_York', '2027-11-06T00:00Z', 72, '11-06T05:30 11-07T05:30 11-08T06:30'],
  ['skip', '30 2 * * *', 'Europe/Berlin', '2027-03-27T00:00Z', 72, '03-27T01:30 03-28T01:00 03-29T00:30'],
  ['repeat', '30 2 * * *', 'Europe/Berlin', '2027-10-30T00:00Z', 72, '10-30T00:30 10-31T00:30 11-01T01:30'],
  ['skip', '30 * * * *', 'America/New_York', '2027-03-14T06:00Z', 3, '03-14T06:30 03-14T07:30 03-14T08:30'],
  ['repeat', '30 * * * *', 'America/New_York', '2027-11-07T05:00Z', 3, '11-07T05:30 11-07T06:30 11-07T07:30'],
])('when clocks %s an hour, "%s" in %s misses and doubles nothing', async (_, when, zone, from, hours, times) => {
  const sent = await startAt(from, when, zone);
  await vi.advanceTimersByTimeAsync(hours * HOUR);
  expect(sent.join(' ')).toBe(times);
});

test('after the computer has slept through several times, one run follows at once', async () => {
  const sent = await startAt('2027-06-01T10:00Z', '0 9 * * *', 'UTC');
  await vi.advanceTimersByTimeAsync(1000);
  vi.setSystemTime(new Date('2027-06-05T12:00Z'));
  await vi.advanceTimersByTimeAsync(24 * HOUR);
  expect(sent).toEqual(['06-05T12:00', '06-06T09:00']);
});

test('a rule for every minute keeps running past the length of its history', async () => {
  const sent = await startAt('2027-06-01T10:00Z', '* * * * *', 'UTC');
  await vi.advanceTimersByTimeAsync(HOUR + 1000);
  expect(new Set(sent).size).toBe(60);
  expect(sent).toHaveLength(60);
});

test('an alarm that rings on three servers at once starts one run', async () => {
  const sent = await startAt('2027-06-01T10:00Z', '* * * * *', 'UTC', 3);
  await vi.advanceTimersByTimeAsync(3.5 * 60_000);
  expect(sent).toEqual(['06-01T10:01', '06-01T10:02', '06-01T10:03']);
});
