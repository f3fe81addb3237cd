import { expect, onTestFinished, test, vi } from 'vitest';
import { nextAttempt } from '../../../server/team/loop/retry.ts';
import { ModelError } from '../../../server/team/ports.ts';
import { assign, call, gate, thenNotes, times } from '../../support/model.ts';
import { prepare, startTeam } from '../../support/muster.ts';

const limited = (seconds) => ({ status: 429, error: `Rate limit reached. Please try again in ${seconds}s.` });
const look = call('list_files', { pattern: '*' });

/** Worker_1 is told to wait, and only then do three other members finish a round and want another. */
async function startLimited(seconds, task) {
  const until = gate();
  let others = 0;
  const allAtWork = gate();
  const started = await startTeam({
    script: {
      leader: thenNotes(times(4, () => assign('Dig', { wait: true, ...task }))),
      Worker_1: [() => allAtWork.then(() => limited(seconds)), 'Dug.'],
      '*': ({ step }) => {
        if (step === 0 && ++others === 3) allAtWork.open();
        return step === 0 ? { ...look, until } : 'Dug.';
      },
    },
  });
  const { team } = started;
  await team.event('round.finished', { busy: true });
  until.open();
  await team.until(() => team.all('round.finished', { busy: true }).length === 4);
  return started;
}

test('a wait that one member is given holds for all, who come back apart, and it uses up no timeout', async () => {
  const { team, model } = await startLimited(4, { timeout: 3 });
  await team.reaches('idle');
  const waits = team.frames.filter(({ event }) => event?.busy);
  expect(new Set(waits.map(({ event }) => event.retryAt)).size).toBeGreaterThan(1);
  for (const { event } of waits) expect(event.retryAt - waits[0].at).toBeGreaterThan(3900);
  expect(model.requestsOf('Worker_2')).toHaveLength(2);
  expect(team.all('message.queued', { kind: 'result' })).toHaveLength(4);
});

test('during a shared wait a stop acts at once, and a person’s message gets its try', async () => {
  const { team, model } = await startLimited(200);
  await team.request('stop', { agent: 'Worker_2' });
  await team.event('agent.stopped', { agent: 'Worker_2' });
  await team.send('Try now', { to: 'Worker_3' });
  await team.event('round.finished', { agent: 'Worker_3', text: 'Dug.' });
  expect(['Worker_1', 'Worker_2', 'Worker_4'].map((agent) => model.requestsOf(agent).length)).toEqual([1, 1, 1]);
});

test('a busy provider uses up none of the attempts that other faults have, and has an end of its own', async () => {
  const down = { status: 500 };
  const { team, model } = await startTeam({
    settings: { limits: { attempts: 1 } },
    script: { leader: [{ status: 529 }, limited(0.1), look, limited(0.1), limited(0.1), limited(0.1), down] },
  });
  expect((await team.reaches('paused')).reason).toMatch(/limiting the rate.*3 attempts/);
  expect(model.requests).toHaveLength(6);
});

test.for([
  ['a spent quota', { status: 429, error: 'insufficient_quota' }, 'no credit'],
  ['a wait of hours', limited(7200), 'a wait of 120 minutes'],
])('%s pauses at once, and holds back no later try', async ([, refusal, words]) => {
  const { team } = await startTeam({ script: { leader: [look, refusal, 'Back.'] } });
  expect((await team.reaches('paused')).reason).toContain(words);
  await team.resume();
  await team.event('round.finished', { text: 'Back.' });
  expect(team.all('round.started')).toHaveLength(3);
});

test('with the default attempts, a busy provider is waited for over eight minutes', () => {
  vi.useFakeTimers({ now: 0, toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const error = new ModelError('temporary', 'Busy.', { busy: true });
  const waits = times(20, (index) => nextAttempt(error, index + 1, 5).retryAt ?? 0);
  const minutes = waits.reduce((sum, wait) => sum + wait) / 60_000;
  expect([minutes > 8, minutes < 11]).toEqual([true, true]);
});

test('`muster run` says how long the wait is, and what it has learned of a model', async () => {
  const unknown = { status: 400, error: 'Unknown field: stream_options' };
  const { launch } = await prepare({ script: { leader: [limited(1.5), unknown, 'Done.'] } });
  const { stderr } = await launch(['run', 'Go']).ended;
  expect(stderr).toMatch(/leader will try again in \d s: .*Rate limit reached.*Muster now leaves out stream_options/s);
});
