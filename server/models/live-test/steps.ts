// What a team needs of a model, each as a short dialogue.
import type { Quirks, TestStep } from '../../../shared/api/models.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { headline } from '../../../shared/util/text.ts';
import type { Endpoint } from '../endpoint.ts';
import type { Dialogue, Reply } from './dialogue.ts';

export interface Outcome extends Omit<TestStep, 'name'> {
  /** Quirks that may mend it. One is recommended only if the step then does better. */
  candidates?: Quirks[];
}

export interface Step {
  name: string;
  play(dialogue: Dialogue, endpoint: Endpoint): Promise<Outcome>;
  /** The candidates if the provider refuses one of its requests. */
  ifRefused: Quirks[];
}

const ok = (message: string): Outcome => ({ status: 'ok', message });
const warning = (message: string, candidates?: Quirks[]): Outcome => ({ status: 'warning', message, candidates });
const quoted = ({ text, tool }: Reply): string => `"${headline(text.trim() || tool, 120).replace(/\.$/, '')}"`;
const says = ({ text }: Reply, ...words: string[]): boolean => words.every((word) => text.toLowerCase().includes(word));

const READ_ONE = 'Use read_file to read first.txt. Then tell me the word that it holds.';
const fileText = (args: string): string => (args.includes('second') ? 'walnut' : 'marigold');
/** Green on the left and yellow on the right. */
const PICTURE: Image = {
  mediaType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAAUUlEQVR42u3PMQ0AAAgDsPmXgjBsgAQuviY10KTyavpXBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQuC33VeS1gvjjNAAAAAElFTkSuQmCC',
};
/** With the tools, this passes the 4,096 tokens below which some models cache nothing. */
const LONG_LIST = Array.from({ length: 200 }, (_, index) => `Shelf ${index + 1} holds ${index + 7} jars.`).join('\n');

const HISTORY_FORMS: Quirks[] = [
  { callIds: 'nine' },
  { replay: 'never', requires: 'nothing' },
  { requires: 'reasoning_content' },
  { requires: 'thought_signature' },
];
const THINKING_SWITCHES: Quirks[] = [
  { thinking: { reasoning_effort: 'high' } },
  { thinking: { chat_template_kwargs: { enable_thinking: true } } },
  { thinking: { thinking: { type: 'enabled' } } },
  { thinking: { enable_thinking: true } },
];

async function call(dialogue: Dialogue): Promise<Outcome> {
  const reply = await dialogue.say(READ_ONE).reply();
  if (reply.calls.length === 0) {
    const advice = 'Choose a model that can, or turn on tool calling in its server.';
    return { status: 'failed', message: `It did not call a tool when asked to, but said ${quoted(reply)}. ${advice}` };
  }
  const next = await dialogue.answer(reply, fileText).reply();
  if (!reply.calls.some(({ tool, arguments: args }) => tool === 'read_file' && args.includes('first.txt')))
    return warning(`It calls tools, but asked to read first.txt, it wrote "${headline(reply.tool, 120)}".`);
  return says(next, 'marigold')
    ? ok('It calls a tool and reads the result.')
    : warning(`It calls tools, but asked to repeat a result, it wrote ${quoted(next)}.`);
}

async function parallelCalls(dialogue: Dialogue): Promise<Outcome> {
  const reply = await dialogue.say('Read first.txt and second.txt with two read_file calls in one reply.').reply();
  // Mail that arrives during a call follows its result like this.
  const next = await dialogue.answer(reply, fileText).say('Now tell me the word in each file.').reply();
  if (reply.calls.length < 2)
    return warning(`Asked for two calls in one reply, it made ${reply.calls.length}. Its work will take more rounds.`);
  return says(next, 'marigold', 'walnut')
    ? ok('It makes two calls in one reply and reads both results.')
    : warning(`It makes several calls at once, but asked to repeat both results, it wrote ${quoted(next)}.`);
}

async function thinking(dialogue: Dialogue, { quirks }: Endpoint): Promise<Outcome> {
  dialogue.thinking = 'thinking';
  const task = 'Think carefully: is 3,599 a prime? If so, read first.txt with read_file, and otherwise second.txt.';
  const reply = await dialogue.say(task).reply();
  if (reply.text.includes('</think>')) return warning('Its thinking shows as its reply.', [{ startsInThought: true }]);
  // The next request carries the reasoning back.
  if (reply.calls.length > 0) await dialogue.answer(reply, fileText).reply();
  if (reply.reasoning.trim()) return ok('It shows its thinking.');
  const knowsSwitch = Object.keys(quirks.thinking).length > 0;
  return warning('It showed no thinking when asked to think.', knowsSwitch ? [] : THINKING_SWITCHES);
}

async function image(dialogue: Dialogue, { quirks }: Endpoint): Promise<Outcome> {
  if (!quirks.images) return ok('It is sent a note in place of each image, as its quirks say.');
  const reply = await dialogue.say('Name the two colours in this image, in English.', [PICTURE]).reply();
  if (says(reply, 'green', 'yellow')) return ok('It sees images.');
  const seesNothing = !says(reply, 'green') && !says(reply, 'yellow');
  return warning(`Shown a green and yellow image, it wrote ${quoted(reply)}.`, seesNothing ? [{ images: false }] : []);
}

async function interrupt(dialogue: Dialogue): Promise<Outcome> {
  await dialogue.say('Count from one to sixty, in words.').reply({ interrupt: true });
  const reply = await dialogue.say('Stop counting, and say only the word "periscope".').reply();
  return says(reply, 'periscope')
    ? ok('It follows a message that interrupts it.')
    : warning(`The conversation goes on after an interrupt, but asked for one word, it wrote ${quoted(reply)}.`);
}

async function cache(dialogue: Dialogue, { quirks }: Endpoint): Promise<Outcome> {
  let reply = await dialogue.say(`${LONG_LIST}\n\nHow many jars are on shelf 3?`).reply();
  // Some providers fill their cache a moment after they reply, so it gets a second chance.
  for (const shelf of [5, 8]) {
    reply = await dialogue.answer(reply, fileText).say(`And on shelf ${shelf}?`).reply();
    if (!reply.usage) return warning('It reports no token counts, so Muster can only estimate usage and costs.');
    const share = Math.round((100 * reply.usage.cached) / reply.usage.input);
    if (share >= 50) return ok(`${share}% of a later request came from the cache.`);
  }
  const message = 'It reported little or nothing as cached, so long conversations may be slower or cost more.';
  return warning(message, quirks.api === 'messages' ? [] : [{ cache: 'key' }, { cache: 'marks' }]);
}

export const STEPS: Step[] = [
  {
    name: 'Tool call',
    play: call,
    ifRefused: [{ schemas: 'typed' }, ...HISTORY_FORMS, { api: 'chat' }, { api: 'responses' }, { api: 'messages' }],
  },
  { name: 'Parallel calls', play: parallelCalls, ifRefused: [{ repliesAfterTools: true }, ...HISTORY_FORMS] },
  { name: 'Thinking', play: thinking, ifRefused: [...HISTORY_FORMS, ...THINKING_SWITCHES] },
  { name: 'Image', play: image, ifRefused: [{ images: false }] },
  { name: 'Interrupt', play: interrupt, ifRefused: HISTORY_FORMS },
  { name: 'Cache', play: cache, ifRefused: [] },
];
