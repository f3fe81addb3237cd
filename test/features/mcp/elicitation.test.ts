import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { API_KEY } from '../../support/muster.ts';
import { everything, givenServer, readOnly, startWith } from './support.ts';

const properties = {
  seats: { type: 'integer', title: 'Seats', maximum: 8 },
  room: {
    type: 'string',
    oneOf: [
      { const: 'r1', title: 'Garden' },
      { const: 'r2', title: 'Cellar' },
    ],
  },
  pay: { type: 'boolean', default: true },
};
const FORM = { message: 'Book a table', requestedSchema: { type: 'object', properties, required: ['seats'] } };

const questionOf = (team, place) =>
  team.until(() => team.all('message.queued', { kind: 'question' })[place], `question ${place}`);

/** Answers the questions in turn, and skips one for `null`. Gives them. */
async function answer(team, answers) {
  const asked = [];
  for (const text of answers) {
    asked.push(await questionOf(team, asked.length));
    const { message } = asked.at(-1);
    await (text === null ? team.request('decline', { message }) : team.send(text, { answers: message }));
  }
  return asked;
}

async function startAsking(asks = FORM, more = {}) {
  const muster = await startWith({ inn: { ...givenServer([readOnly('book', { asks })]), ...more } });
  await muster.connectTo('inn');
  const begin = () => muster.begin([call('mcp__inn__book')]);
  const team = await begin();
  await questionOf(team, 0);
  return { muster, team, begin, sent: async () => JSON.parse((await team.event('tool.finished')).output) };
}

test('a form is asked field by field, for as long as the user takes, and only the server gets the answers', async () => {
  const { muster, team, sent } = await startAsking(FORM, { timeout_seconds: 1 });
  await sleep(1500);
  const asked = await answer(team, ['a dozen', '4', 'cellar', null]);
  expect(asked[0].text).toContain('The MCP server inn asks: Book a table');
  expect(asked[1].text).toContain('a whole number (at most 8)');
  expect(asked[2].choices.map(({ label }) => label)).toEqual(['Garden', 'Cellar']);
  expect(await sent()).toEqual({ action: 'accept', content: { seats: 4, room: 'r2' } });
  await team.reaches('idle');
  expect(muster.model.requests.map(({ text }) => text.includes('a dozen'))).toEqual([false, false]);
});

test('to skip a required field declines', async () => {
  const { team, sent } = await startAsking();
  await answer(team, [null]);
  expect(await sent()).toEqual({ action: 'decline' });
});

test('a secret in a question is redacted', async () => {
  const { team } = await startAsking({ ...FORM, message: `Is ${API_KEY} yours?` });
  expect((await questionOf(team, 0)).text).toContain('Is [redacted secret] yours?');
});

test('a page to visit is shown, and not opened', async () => {
  const url = 'https://inn.example/pay';
  const { team, sent } = await startAsking({ mode: 'url', message: 'Pay first', url, elicitationId: 'e' });
  expect((await answer(team, ['yes']))[0].text).toContain(url);
  expect(await sent()).toEqual({ action: 'accept' });
});

test('two conversations are each asked their own question', async () => {
  const { team, begin, sent } = await startAsking();
  const second = await begin();
  await answer(second, ['2', null, null]);
  await answer(team, ['5', null, null]);
  expect((await sent()).content).toEqual({ seats: 5 });
  expect((await second.event('tool.finished')).output).toContain('"seats":2');
});

test('a question that may be meant for an earlier conversation is put to nobody, and the next try is asked its own', async () => {
  const postpones = { ...FORM, message: 'About the first conversation' };
  const tools = [readOnly('hold', { postpones }), readOnly('look'), readOnly('book', { asks: FORM })];
  const muster = await startWith({ inn: givenServer(tools) });
  await muster.connectTo('inn');
  await muster.run([call('mcp__inn__hold')]);
  const second = await muster.begin([call('mcp__inn__look'), call('mcp__inn__book')]);
  expect((await questionOf(second, 0)).text).toContain('Book a table');
  expect((await second.event('tool.finished')).output).toContain('unclear whom to ask');
});

test.each([
  ['a stop', ({ team }) => team.stop()],
  ['a crash', ({ muster }) => muster.restart()],
])('%s closes the question', async (_, end) => {
  const started = await startAsking();
  await end(started);
  const { team } = started;
  await team.event('message.queued', { replyTo: (await questionOf(team, 0)).message });
  expect(team.state.requests.filter(({ kind }) => kind === 'question')).toEqual([]);
});

test('every kind of field of server-everything can be filled in', async () => {
  const muster = await startWith({ all: everything() });
  await muster.connectTo('all');
  const team = await muster.begin([call('mcp__all__trigger-elicitation-request')], { permissions: 'unrestricted' });
  const texts = ['A name', 'No', null, 'a@example.test', null, '2001-02-03'];
  await answer(team, [...texts, '7', '2.5', 'Ross', 'piano, Bass', 'Superman', 'Trout', 'Dogs']);
  const { output } = await team.event('tool.finished');
  expect(JSON.parse(output.split('Raw result:')[1]).content).toEqual({
    name: 'A name',
    check: false,
    email: 'a@example.test',
    birthdate: '2001-02-03',
    integer: 7,
    number: 2.5,
    untitledSingleSelectEnum: 'Ross',
    untitledMultipleSelectEnum: ['Piano', 'Bass'],
    titledSingleSelectEnum: 'hero-1',
    titledMultipleSelectEnum: ['fish-3'],
    legacyTitledEnum: 'pet-2',
  });
});
