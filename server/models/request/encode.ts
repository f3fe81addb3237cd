/// <reference lib="es2024.string" />
// Each message and tool is encoded once, so that a request costs a copy however long its history. The history comes
// last in a body, so that each request extends the one before byte for byte.

import { createHash } from 'node:crypto';
import type { Image } from '../../../shared/protocol/records.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Message, ModelRequest } from '../../team/ports.ts';
import type { ToolSpec } from '../../team/tool.ts';
import { type Endpoint, modelIdOf } from '../endpoint.ts';

const LONE_SURROGATE = /(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}/g;

/** Replaces lone surrogates, which providers refuse. They are the only surrogates that JSON.stringify escapes. */
function json(value: unknown): string {
  const text = JSON.stringify(value);
  return text.includes('\\ud') ? text.replace(LONE_SURROGATE, '$1\uFFFD') : text;
}

/** Members of a JSON array, each with a comma before it. */
export const items = (...values: unknown[]): Buffer => Buffer.from(values.map((value) => `,${json(value)}`).join(''));

/** A small buffer is a slice of Node's pool, and would keep the whole pool alive for as long as a history lasts. */
const unpooled = (bytes: Buffer): Buffer => Buffer.allocUnsafeSlow(bytes.length).fill(bytes);

const END = Buffer.from(']}');
const list = ([first, ...rest]: Buffer[]): Buffer[] => (first ? [first.subarray(1), ...rest] : []);

/** The pieces of an object of `fields`, then `tools` if there are any, then `history` under its name. */
export function encodeBody(fields: object, tools: Buffer[], name: string, history: Buffer[]): Buffer[] {
  const head = json(fields).slice(0, -1);
  if (tools.length === 0) return [Buffer.from(`${head},"${name}":[`), ...list(history), END];
  const middle = Buffer.from(`],"${name}":[`);
  return [Buffer.from(`${head},"tools":[`), ...list(tools), middle, ...list(history), END];
}

export interface Wire {
  tool(tool: ToolSpec): object;
  /** The items that a message becomes. `replay` is what this same model left with it. */
  message(message: Message, replay: never): unknown[];
}

export interface Encoded {
  tools: Buffer[];
  /** One for each message. */
  history: Buffer[];
  stamp: string;
}

const digestOnce = oncePer((bytes: Buffer) => createHash('sha1').update(bytes).digest('base64url'));

/** Encodes tools and messages, giving reasoning back only to the model that made it. */
export function historyEncoder(endpoint: Endpoint, wire: Wire): (request: ModelRequest) => Encoded {
  const owner = modelIdOf(endpoint);
  const { replay } = endpoint.quirks;
  const tool = oncePer((spec: ToolSpec) => items(wire.tool(spec)));
  const plain = oncePer((message: Message) => unpooled(items(...wire.message(message, undefined as never))));
  const replayed = oncePer((message: Message & { role: 'assistant' }) =>
    unpooled(items(...wire.message(message, message.replay?.data as never))),
  );

  return ({ system, tools: specs, messages }) => {
    const tools = specs.map(tool);
    // Some models sign reasoning together with all that came before it, and refuse it after a compaction or a new tool.
    const before =
      replay === 'unchanged' ? createHash('sha1').update(system + tools.map(digestOnce).join()) : undefined;
    const stamp = (): string => (before ? `${owner} ${before.copy().digest('base64url')}` : owner);
    const history = messages.map((message) => {
      const own =
        message.role === 'assistant' && message.replay && replay !== 'never' && message.replay.for === stamp();
      const bytes = own ? replayed(message) : plain(message);
      before?.update(digestOnce(bytes));
      return bytes;
    });
    return { tools, history, stamp: stamp() };
  };
}

export const dataUrl = ({ mediaType, data }: Image): string => `data:${mediaType};base64,${data}`;

/** A weak model may have called a tool by a name that no provider accepts in a history. */
export const toolName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64);

/** Puts calls where `order` has null, so that a reply goes back in the order that it was written. */
export function interleave<Item>(order: readonly (Item | null)[], calls: Item[]): Item[] {
  const rest = [...calls];
  return [...order.flatMap((item) => item ?? rest.shift() ?? []), ...rest] as Item[];
}
