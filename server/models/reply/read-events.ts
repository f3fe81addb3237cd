import type { Reader } from '../adapter.ts';
import type { Endpoint } from '../endpoint.ts';
import { garbled } from '../transport/errors.ts';
import type { EventReader } from '../transport/event-stream.ts';
import { providerError } from '../transport/provider-error.ts';
import type { Output } from './output.ts';

/** Hands each event's JSON to an adapter's reader, and turns what goes wrong into a `ModelError`. */
export const eventReader = (endpoint: Endpoint, reader: Reader, output: Output): EventReader => ({
  read(data, name) {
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
    return reader.ending.last === true;
  },
  flush: () => output.flush(),
  finished: () => reader.ending.reason !== undefined,
});
