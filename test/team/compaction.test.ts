import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes, times } from '../support/model.ts';
import { startTeam } from '../support/muster.ts';

const WINDOW = 12_000;
const env = { MUSTER_CONTEXT_WINDOW: String(WINDOW) };
const files = Object.fromEntries(times(60, (index) => [`${index}.txt`, `Page ${index}. ${'word '.repeat(600)}`]));
const reads =
  (count, then) =>
  ({ step }) =>
    step < count ? call('read_file', { path: `${step}.txt` }) : then;
const overflow = { status: 400, error: "This model's maximum context length is 8000 tokens." };

test('a member works far past its window, and keeps its task and the user’s words verbatim', async () => {
  const { team, model } = await startTeam({
    env,
    files,
    script: {
      leader: thenNotes(assign('Read all sixty pages')),
      Worker_1: (request) => (request.step === 0 ? hang('Starting') : reads(60, 'Read them all.')(request)),
      summary: ({ step }) => `Summary ${step}.`,
    },
  });
  await team.streams('Starting');
  await team.send('Mind the “fine print”', { to: 'Worker_1' });
  await team.reaches('idle');

  const compactions = team.all('context.compacted', { agent: 'Worker_1' }).length;
  expect(compactions).toBeGreaterThan(3);
  expect(compactions).toBeLessThan(12);
  expect(Math.max(...model.requests.map(({ raw }) => raw.length / 4))).toBeLessThan(WINDOW);
  const { text } = model.requestsOf('Worker_1').at(-1);
  for (const words of ['Read all sixty pages', 'Mind the “fine print”', `Summary ${compactions - 1}.`, 'Page 59.'])
    expect(text).toContain(words);
  expect(text).not.toContain('Page 1.');
  expect(model.requestsOf('summary')[1].text).toContain('Summary 0.');
  expect(team.all('message.queued', { kind: 'result' })).toMatchObject([{ text: 'Read them all.' }]);
  expect(team.all('round.finished')).toHaveLength(model.requests.length);
});

test('scenario 6: a summary that omits the team does not lose it, even across a restart', async () => {
  const finish = gate();
  const { muster, team, model } = await startTeam({
    env,
    files,
    script: {
      leader: (request) => (request.step === 0 ? assign('Guard the gate') : reads(20, 'Noted.')(request)),
      Worker_1: () => ({ text: 'Guarded.', until: finish }),
      summary: () => 'I read some pages.',
    },
  });
  await team.event('round.finished', { text: 'Noted.' });
  const before = model.requestsOf('leader').at(-1);
  expect(before.text).not.toContain('Assigned T1');
  expect(before.text).toMatch(/Worker_1 \(worker\): working; task T1 from leader: "Guard the gate"/);
  expect(before.text).toContain('- worker: Works.');

  await muster.restart();
  finish.open();
  await team.reaches('idle');
  expect(model.requestsOf('leader').at(-1).raw.startsWith(before.raw.slice(0, -2))).toBe(true);
});

test('an overflow error compacts although the window was thought larger, and shrinks a summary request that overflows too', async () => {
  let read = 0;
  const { team, model } = await startTeam({
    files,
    script: {
      leader: ({ raw }) =>
        raw.length > 32_000 ? overflow : read < 12 ? call('read_file', { path: `${read++}.txt` }) : 'Finished.',
      summary: ({ step }) => (step === 0 ? overflow : 'Short notes.'),
    },
  });
  await team.event('round.finished', { text: 'Finished.' });
  const [first, second] = model.requestsOf('summary');
  expect(second.raw.length).toBeLessThan(first.raw.length);
  expect(model.requests.at(-1).text).toContain('Short notes.');
});

test('a request that can never fit ends in a pause with the provider’s words', async () => {
  const { team } = await startTeam({ script: { leader: () => overflow, summary: () => 'Notes.' } });
  expect((await team.reaches('paused')).reason).toContain('maximum context length');
});

test('a message during a summary is not kept waiting or lost', async () => {
  const { team, model } = await startTeam({
    env,
    files,
    script: {
      leader: (request) => (request.text.includes('Enough') ? 'Stopping.' : reads(60)(request)),
      summary: [hang('So far'), 'Notes.'],
    },
  });
  await expect.poll(() => model.requestsOf('summary').length).toBe(1);
  await team.send('Enough');
  await team.event('round.finished', { text: 'Stopping.' });
  expect(model.requests.at(-1).text).not.toContain('So far');
});
