import { expect, test } from 'vitest';
import { ODD_SCHEMAS } from '../../models/providers/odd-schemas.ts';
import { call } from '../../support/model.ts';
import { smallServer, startWith } from './support.ts';

test('an argument whose name a provider would refuse is shown under a plain one, and reaches the server under its own', async () => {
  const muster = await startWith({ shed: smallServer({ inputSchema: ODD_SCHEMAS.names }).entry });
  await muster.connectTo('shed');
  const { body, results } = await muster.run([
    call('mcp__shed__count', { _filter2: 'a', _filter: 'b', ids__: [1], __: 'c' }),
  ]);
  const { parameters } = body.tools.find((tool) => tool.function.name === 'mcp__shed__count').function;
  expect(parameters).toMatchObject({ required: ['_filter2'], properties: { __: { description: 'Stands for 名前.' } } });
  expect(JSON.parse(results[0])).toEqual({ $filter: 'a', _filter: 'b', 'ids[]': [1], 名前: 'c' });
});
