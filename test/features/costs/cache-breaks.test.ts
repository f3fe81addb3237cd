import { expect, test } from 'vitest';
import { CacheBreaks } from '../../../shared/costs/cache-breaks.ts';

const agent = 'leader';
const round = (input, cached, start, usage) => [
  { type: 'round.started', agent, model: 'big', ...start },
  { type: 'round.finished', agent, usage: { input, cached, output: 10, estimated: false, ...usage } },
];
const WARM = [...round(9000, 0, { tools: ['read_file'] }), ...round(10_000, 9000)];

/** A number among the events is that many minutes going by. */
function breaksIn(...events) {
  const breaks = new CacheBreaks();
  let at = 0;
  for (const [seq, event] of [{ type: 'agent.spawned', agent }, ...events.flat()].entries())
    if (typeof event === 'number') at += event * 60_000;
    else breaks.apply({ seq, at, event });
  return breaks.list().map(({ cause, tokens }) => `${cause} ${tokens}`);
}

test.each([
  ['compaction', [{ type: 'context.compacted', agent }]],
  ['compaction', [], { summary: true }],
  ['clearing', [], { clears: true }],
  ['rewind', [{ type: 'conversation.rewound' }]],
  ['model', [], { model: 'small' }],
  ['model', [{ type: 'agent.switched', agent, thinking: 'thinking' }]],
  ['role', [{ type: 'agent.configured', agent }], { tools: ['write_file'] }],
  ['tools', [], { tools: ['read_file', 'write_file'] }],
  ['pause', [6]],
  ['provider', [4]],
  ['provider', [4, { type: 'cache.refreshed', agent }, 4]],
])('a miss is put down to %s after %j', (cause, between, start) => {
  expect(breaksIn(WARM, between, round(11_000, 2000, start), round(12_000, 11_000, start))).toEqual([`${cause} 8000`]);
});

test('a cause outlasts a failed attempt, and does not outlast a round that it left whole', () => {
  const failed = round(11_000, 0, { clears: true }, { estimated: true });
  expect(breaksIn(WARM, failed, round(4000, 0))).toEqual(['clearing 4000']);
  expect(breaksIn(WARM, round(11_000, 10_000, { clears: true }), round(12_000, 0))).toEqual(['provider 11000']);
});

test.each([
  ['new input', [WARM, round(50_000, 10_000)]],
  ['a cache that holds whole blocks', [WARM, round(11_000, 9984)]],
  ['a pause that the cache outlasted', [WARM, 60, round(11_000, 10_000)]],
  ['a model with no cache', [round(9000, 0), round(10_000, 0)]],
  ['a prompt too short to be written', [round(3000, 0), round(5000, 0, {}, { written: 5000 })]],
  ['an outside agent', [round(90_000, 70_000, { outside: true }), round(50_000, 30_000, { outside: true })]],
])('%s is no break', (_, events) => {
  expect(breaksIn(...events)).toEqual([]);
});
