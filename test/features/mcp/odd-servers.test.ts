// One odd tool or result costs only itself, and a model gets all that a server said.
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { givenServer, readOnly, startWith } from './support.ts';

const text = (words) => ({ type: 'text', text: words });

async function startGiven(entry) {
  const muster = await startWith({ shop: entry });
  await muster.connectTo('shop');
  const use = (...names) => muster.run([names.map((name) => call(`mcp__shop__${name}`))]);
  return { muster, use };
}

test('structured content reaches the model, once', async () => {
  const structuredContent = { orders: [{ id: 'A-1' }, { id: 'B-2' }] };
  const json = JSON.stringify(structuredContent, null, 1);
  const { use } = await startGiven(
    givenServer([
      readOnly('beside', { result: { content: [text('2 orders')], structuredContent } }),
      readOnly('twice', { result: { content: [text(json)], structuredContent } }),
      readOnly('alone', { result: { structuredContent } }),
    ]),
  );
  const orders = JSON.stringify(structuredContent);
  expect((await use('beside', 'twice', 'alone')).results).toEqual([`2 orders\n${orders}`, json, orders]);
});

test('an odd schema, tool or part of a result costs nothing else', async () => {
  const anyOf = ['id', 'sku'].map((name) => ({ properties: { [name]: { type: 'string' } }, required: [name] }));
  const outputSchema = { type: 'object', required: ['total'] };
  const { use } = await startGiven(
    givenServer([
      readOnly('either', { inputSchema: { anyOf }, result: { content: [text('Found')] } }),
      null,
      { description: 'It has no name.' },
      readOnly('bare', { inputSchema: null, description: 7, result: { content: 'Plain' } }),
      readOnly('mixed', { result: { content: [text('First'), { type: 'chart', bars: [1] }, text('Last')] } }),
      readOnly('unfit', { outputSchema, result: { content: [], structuredContent: { sum: 3 } } }),
    ]),
  );
  const { tools, results } = await use('either', 'bare', 'mixed', 'unfit');
  expect(tools).toHaveLength(4);
  expect(results).toEqual(['Found', 'Plain', 'First\n{"type":"chart","bars":[1]}\nLast', '{"sum":3}']);
});

test('a call that reports progress outlasts its timeout', async () => {
  const slow = readOnly('slow', { reports: 25, result: { content: [text('At last')] } });
  const { use } = await startGiven({ ...givenServer([slow]), timeout_seconds: 2 });
  expect((await use('slow')).results).toEqual(['At last']);
});

test('~ is the home folder where a shell would take it so', async () => {
  const entry = givenServer([readOnly('words')]);
  entry.args.push('~', '~/notes', '--in=~/notes', '~1.2', 'a~/b');
  const { muster, use } = await startGiven(entry);
  const { HOME } = muster.environment;
  const { words } = JSON.parse((await use('words')).results[0]);
  expect(words).toEqual([HOME, `${HOME}/notes`, `--in=${HOME}/notes`, '~1.2', 'a~/b']);
});

test("a server's instructions and a long description reach the model whole, once, and also after a restart", async () => {
  const description = `${'It looks things up. '.repeat(100)}Never ask for more than ten.`;
  const instructions = 'Give all prices in cents.';
  const { muster, use } = await startGiven(givenServer([readOnly('look', { description })], { instructions }));
  await muster.restart();
  const sent = (await use('look')).text;
  expect([description, instructions].map((words) => sent.split(words).length - 1)).toEqual([1, 1]);
});
