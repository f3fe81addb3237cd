import type { Message, ModelRequest } from '../../team/ports.ts';

/** No tokenizer packs ordinary text this tightly. */
const CHARACTERS_PER_TOKEN = 10;
/** No server's window is smaller, so a smaller count has another cause. */
const SMALLEST_WINDOW = 1024;

interface Counted {
  system: string;
  tools: number;
  length: number;
  last?: Message;
  input: number;
}

/** Returns a warning if a server's token count shows that it silently dropped part of the request. */
export function truncationCheck(): (request: ModelRequest, input: number) => string | undefined {
  /** By a history's first message, its latest request. */
  const latest = new WeakMap<Message, Counted>();

  return ({ system, tools, messages }, input) => {
    const [first] = messages;
    const last = messages.at(-1);
    if (!first || input < SMALLEST_WINDOW) return undefined;
    const before = latest.get(first);
    latest.set(first, { system, tools: tools.length, length: messages.length, last, input });

    const stalled =
      before &&
      input <= before.input &&
      messages.length > before.length &&
      messages[before.length - 1] === before.last &&
      system === before.system &&
      tools.length === before.tools &&
      // Chat templates rightly drop earlier reasoning when the user speaks.
      (messages.slice(before.length).every(({ role }) => role !== 'user') ||
        !messages.some((message) => message.role === 'assistant' && message.replay));
    const characters = messages.reduce((sum, { text }) => sum + text.length, system.length);
    if (!stalled && characters < input * CHARACTERS_PER_TOKEN) return undefined;
    return (
      `The server counted only ${input.toLocaleString('en-US')} tokens, so it seems to have dropped part of the request. ` +
      'Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama), or correct the window in the model library.'
    );
  };
}
