import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Reader, Send } from '../adapter.ts';
import type { Endpoint } from '../endpoint.ts';
import type { Output } from '../reply/output.ts';
import { brokenOff, garbled, silent, unreachable } from './errors.ts';
import { notAStream, providerError } from './provider-error.ts';
import { type SilenceWatch, watchSilence } from './silence.ts';

/** In UTF-16 units: how much is read of a body that holds no events, and of one event. */
const BODY_LIMIT = 64 * 1024;
const EVENT_LIMIT = 16 * 1024 * 1024;
/** How long a response may stay open after its last event, in the hope that its socket can be used again. */
const LINGER_MS = 1000;

/** Makes one request and reads its events into `output`. Rejects with a `ModelError`, or with the reason of `signal`. */
export async function streamEvents(
  endpoint: Endpoint,
  send: Send,
  body: Buffer[],
  reader: Reader,
  output: Output,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const silence = watchSilence(endpoint, abort);
  signal.addEventListener('abort', abort);
  try {
    const response = await send(body, attempt.signal).catch((error) => {
      if (!attempt.signal.aborted) throw unreachable(endpoint, error);
    });
    silence.heard(false);
    if (response) await readResponse(endpoint, response, reader, output, silence);
    signal.throwIfAborted();
    // What follows a finished reply is only its usage, which is not worth paying for the reply again.
    if (output.stopReason === undefined) throw attempt.signal.aborted ? silent(endpoint) : brokenOff(endpoint);
  } catch (error) {
    abort();
    throw signal.aborted ? signal.reason : error;
  } finally {
    silence.end();
    signal.removeEventListener('abort', abort);
  }
}

/** Resolves when no more events will come, be that because the stream is complete or because it broke. */
async function readResponse(
  endpoint: Endpoint,
  response: IncomingMessage,
  reader: Reader,
  output: Output,
  silence: SilenceWatch,
): Promise<void> {
  const { statusCode: status = 0, headers } = response;
  const labelled = status === 200 && headers['content-type']?.includes('text/event-stream');
  let body = '';
  let hasEvents = false;
  let ended = false;
  const parser = createParser({
    maxBufferSize: EVENT_LIMIT,
    onEvent({ data, event }) {
      hasEvents = true;
      ended ||= readEvent(endpoint, reader, data, event) || output.sawLastEvent;
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw garbled(endpoint, 'an event of over 16 MB');
    },
  });

  await new Promise<void>((resolve, reject) => {
    let arrived = '';
    function readArrived(): void {
      const text = arrived;
      arrived = '';
      if (ended) return;
      try {
        if (status === 200) parser.feed(text);
        output.flush();
        silence.heard(output.began);
      } catch (error) {
        ended = true;
        reject(error);
        return;
      }
      if (!hasEvents && !labelled) body += text;
      if (body.length > BODY_LIMIT && !hasEvents) response.destroy();
      if (!ended) return;
      if (!response.complete) setTimeout(() => response.destroy(), LINGER_MS).unref();
      resolve();
    }
    // `data` fires for each HTTP chunk, and the next tick comes after all that one network read brought.
    response.setEncoding('utf8').on('data', (text: string) => {
      if (!arrived) process.nextTick(readArrived);
      arrived += text;
    });
    response.on('close', resolve);
  });

  if (status !== 200) throw providerError(endpoint, { status, headers, body });
  if (!hasEvents && body) throw notAStream(endpoint, body);
  // The last event may lack its blank line.
  if (!ended && response.complete) parser.feed('\n\n');
  output.flush();
}

/** Hands one event's JSON to the reader, and throws what goes wrong as a `ModelError`. True for the end marker. */
function readEvent(endpoint: Endpoint, reader: Reader, data: string, name: string | undefined): boolean {
  if (name === 'error') throw providerError(endpoint, { body: data });
  if (data.startsWith('[DONE]')) return true;
  if (!data || name === 'ping') return false;
  let error: unknown;
  try {
    error = reader.read(JSON.parse(data) as never);
  } catch {
    throw garbled(endpoint, data);
  }
  if (error) throw providerError(endpoint, { body: typeof error === 'string' ? error : JSON.stringify(error) });
  return false;
}
