// A model server that plays a script through a contender's own tools, and bills each request.
//
// Time is simulated, so that caches expire as they would with a real model: a reply takes 5 seconds, and 1 more for each
// 40 tokens. Each agent has its own clock, which catches up with another's when it gets that one's task or result.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { asServerEvent, messagesEvents, responsesEvents } from '../../requests/replies.mjs';
import { anthropicCache, openAiCache } from './cache.mjs';
import { createPlayer } from './player.mjs';

/** In real time, so that requests which are sent together cannot read what the others write. */
const FIRST_BYTE_MS = 250;

const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/** The words in a block. Neither the JSON around them nor their ids are billed. */
function wordsIn(value, name) {
  if (/^(type|id|call_id|tool_use_id|status|cache_control)$/.test(name)) return '';
  if (name === 'input' && typeof value === 'object') return JSON.stringify(value);
  if (typeof value !== 'object' || !value) return String(value ?? '');
  return Object.entries(value)
    .flatMap(([key, inner]) => wordsIn(inner, key) || [])
    .join('\n');
}

function anthropicParts({ tools = [], system, messages }) {
  const lifetimeOf = ({ cache_control: mark }) => mark && (mark.ttl === '1h' ? 3600 : 300);
  const blocks = [...blocksOf(system), ...messages.flatMap(({ content }) => blocksOf(content))];
  return [
    ...tools
      .filter((tool) => !tool.defer_loading)
      .map((tool) => ({
        text: JSON.stringify([tool.name, tool.description, tool.input_schema]),
        lifetime: lifetimeOf(tool),
      })),
    // The Claude agent opens its prompt with a line for the provider, which is not for the model.
    ...blocks
      .filter(({ text }) => !text?.startsWith('x-anthropic-billing-header'))
      .map((block) => ({ text: wordsIn(block), lifetime: lifetimeOf(block) })),
  ];
}

// Requests with different keys go to different machines, and so share nothing.
const openAiParts = ({ prompt_cache_key: key = '', tools = [], instructions = '', input }) =>
  [
    key + JSON.stringify(tools),
    instructions,
    ...input.map((item) => (item.tools ? JSON.stringify(item.tools) : wordsIn(item))),
  ].map((text) => ({ text }));

const APIS = {
  anthropic: { path: '/v1/messages', partsOf: anthropicParts, createCache: anthropicCache, events: messagesEvents },
  openai: { path: '/v1/responses', partsOf: openAiParts, createCache: openAiCache, events: responsesEvents },
};

export async function startProvider(provider, script, contender) {
  const { path, partsOf, createCache, events } = APIS[provider];
  const cache = createCache();
  const player = createPlayer(script, contender);
  const charges = [];

  const server = createServer(async (incoming, response) => {
    if (incoming.url.split('?')[0] !== path) return response.writeHead(404).end();
    const body = await json(incoming);
    const parts = partsOf(body);
    const turn = player.play(
      body,
      parts.map(({ text }) => text),
    );
    let usage = { input: 1, output: 1 };
    if (turn.clock) {
      const said = turn.calls.map(({ name, args, item }) => name + (item?.input ?? JSON.stringify(args)));
      const output = countTokens(turn.text + said.join(''));
      const { keep, price, ...input } = cache.look(parts, turn.clock.seconds);
      usage = { ...input, output };
      charges.push({ ...usage, kind: turn.kind, inputPrice: price, price: price + output * cache.outputPrice, body });
      turn.clock.seconds += 5 + output / 40;
      await sleep(FIRST_BYTE_MS);
      keep();
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end([...events({ ...turn, usage }, body.model)].map(asServerEvent).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    charges,
    unplayed: player.unplayed,
    close: () => server.close(),
  };
}
