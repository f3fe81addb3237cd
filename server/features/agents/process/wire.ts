// An agent's standard streams as JSON-RPC messages.
import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { isObject } from '../../../../shared/util/is-object.ts';
import { tryParseJson } from '../../../../shared/util/unless-fails.ts';

const MAX_LINE_LENGTH = 64 * 1024 * 1024;

interface Listener {
  /** The `params` of a `session/update`, unchecked. */
  onUpdate(params: Record<string, unknown>): void;
  onGarbled(line: string): void;
}

/**
 * The stream for the SDK. Updates go round it: there is one for each token, and the SDK's streams and schemas would cost
 * several times what the rest of a token's way does. Its own reader would also skip a line that is not the protocol.
 */
export function wireTo(input: Writable, output: Readable, { onUpdate, onGarbled }: Listener): Stream {
  let messages: ReadableStreamDefaultController<AnyMessage> | undefined;
  let partial = '';

  function take(line: string): void {
    const message = tryParseJson(line);
    if (!isObject(message) || message.jsonrpc !== '2.0') {
      if (line.trim()) onGarbled(line);
    } else if (message.method === 'session/update' && isObject(message.params)) onUpdate(message.params);
    else messages?.enqueue(message as AnyMessage);
  }

  output.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) take(line);
    if (partial.length <= MAX_LINE_LENGTH) return;
    onGarbled(partial);
    partial = '';
  });
  return {
    readable: new ReadableStream({
      start(controller) {
        messages = controller;
      },
      cancel() {
        messages = undefined;
      },
    }),
    writable: new WritableStream({ write: (message) => void input.write(`${JSON.stringify(message)}\n`) }),
  };
}
