import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';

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

/** A summariser that keeps every rule and fact that it is shown, and nothing else. */
const faithful = ({ text }) => `Notes: ${[...new Set(text.match(/(RULE|FACT)-\d+\./g))].join(' ')}`;
const numbered = (name, count, padding) => times(count, (index) => `${name}-${index}. ${padding}`);
const missing = (lines, text) => lines.map((line) => line.split(' ')[0]).filter((name) => !text.includes(name));

test('the summariser is shown all 30 rules of a first message, with many messages and reads after it', async () => {
  const rules = numbered('RULE', 30, 'Mind this too. '.repeat(15));
  let read = 0;
  const muster = await startMuster({
    env,
    files,
    script: {
      leader: ({ text }) =>
        text.includes('Now read') && read < 60 ? call('read_file', { path: `${read++}.txt` }) : 'Yes.',
      summary: faithful,
    },
  });
  const team = await muster.create();
  for (const [index, text] of [rules.join('\n'), ...times(11, (index) => `Follow-up ${index}`), 'Now read'].entries()) {
    await team.send(text);
    await team.until(() => team.all('round.finished', { text: 'Yes.' }).length > index);
  }
  expect(team.all('context.compacted').length).toBeGreaterThan(2);
  for (const { text } of muster.model.requestsOf('summary')) expect(missing(rules, text)).toEqual([]);
});

test('each summary is shown the whole of the one before', async () => {
  const facts = numbered('FACT', 40, 'It was found with care. '.repeat(6));
  const { team, model } = await startTeam({
    env,
    files,
    script: { leader: reads(60, 'Read.'), summary: () => facts.join('\n') },
  });
  await team.event('round.finished', { text: 'Read.' });
  const [, ...later] = model.requestsOf('summary');
  expect(later.length).toBeGreaterThan(1);
  for (const { text } of later) expect(text).toContain(facts.join('\n'));
});

test('what people said beyond one request is summarised in parts, an answer and a restart included', async () => {
  const rules = numbered('RULE', 400, 'Mind this too. '.repeat(20));
  const { muster, team, model } = await startTeam({
    env,
    script: {
      leader: thenNotes(call('ask', { to: 'user', question: 'Which rules hold?' })),
      summary: (request) => (request.step === 1 ? hang() : faithful(request)),
    },
  });
  await team.reaches('needs_user');
  await team.send(rules.join('\n'));
  await expect.poll(() => model.requestsOf('summary').length, { timeout: 5000 }).toBe(2);
  await muster.restart();
  await team.event('round.finished', { text: 'Noted.' });

  expect(missing(rules, team.all('context.compacted')[0].summary)).toEqual([]);
  expect(Math.max(...model.requests.map(({ raw }) => raw.length / 4))).toBeLessThan(WINDOW);
  // The first part was not asked for again.
  expect(model.requestsOf('summary').filter(({ text }) => text.includes(rules[0]))).toHaveLength(1);
});
