// Journals written by hand and imported, for what would take a live team too long or needs an outside service.
import { expect } from 'vitest';
import { EVENT_FORMAT } from '../../shared/protocol/limits.ts';
import { times } from '../support/model.ts';

export const PIXEL = {
  mediaType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
};

const agent = 'leader';

/** The events of one of the leader's rounds. Each call is `[tool, arguments, fields of its result]`. */
export function round(number, { calls = [], ...fields }) {
  const ids = calls.map(([tool], index) => ({ call: `c${number}-${index}`, tool }));
  return [
    { type: 'round.started', agent, round: number, model: 'scripted', window: 128_000 },
    {
      type: 'round.finished',
      agent,
      round: number,
      text: '',
      interrupted: false,
      usage: { input: 1000, cached: 0, output: 10, estimated: false },
      calls: ids.map((id, index) => ({ ...id, providerId: id.call, arguments: JSON.stringify(calls[index][1]) })),
      ...fields,
    },
    ...ids.flatMap((id, index) => [
      { type: 'tool.started', agent, ...id },
      { type: 'tool.finished', agent, ...id, outcome: 'ok', ...calls[index][2] },
    ]),
  ];
}

/** Questions and replies of four events each, numbered from `first`. */
export const exchanges = (count, first = 1) =>
  times(count, (index) => {
    const number = first + index;
    const message = `m${number}`;
    return [
      {
        type: 'message.queued',
        message,
        from: 'user',
        to: agent,
        kind: 'user',
        urgency: 'now',
        text: `Question ${number}.`,
      },
      { type: 'message.delivered', message, agent },
      ...round(number, { text: `Reply ${number}. It has **bold** words and \`code\`.\n\n- One point\n- Another` }),
    ];
  }).flat();

/** Makes a conversation of these events, a second apart, and gives its id. */
export async function importEvents(muster, events) {
  const setup = { prompt: 'Lead.', tools: [], delegates: [], allowance: {} };
  const entries = [
    { type: 'conversation.created', workspace: muster.workspace, permissions: 'workspace', supervision: 'results' },
    { type: 'agent.spawned', agent, role: 'team-leader', setup },
    ...events,
  ].map((event, index) => ({ seq: index + 1, at: 1_700_000_000_000 + index * 1000, event }));
  const body = [{ muster: 'conversation', format: EVENT_FORMAT }, ...entries]
    .map((line) => JSON.stringify(line))
    .join('\n');
  const { conversation, error } = await (await muster.api('/conversations/import', { method: 'POST', body })).json();
  expect(error).toBeUndefined();
  return conversation;
}
