// One GET, bounded in size and time. Node's own client is used because it can be told which address to connect to.
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { addAbortSignal, pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Route } from './policy.ts';

export interface Download {
  status: number;
  /** Where a redirect leads. */
  location?: string;
  type: string;
  body: Buffer;
}

/** In MB. Documents and photos are often far larger than their text. */
const LIMITS = { text: 5, file: 50 };
const FILE_TYPE = /^image\/(?!svg)|pdf|officedocument|opendocument|ms-excel|octet-stream/i;
const SECONDS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];
const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Muster)',
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
};

export async function download(
  url: URL,
  { connection }: Route,
  headers: Record<string, string>,
  stop: AbortSignal,
): Promise<Download> {
  const late = timeoutSignal(SECONDS * 1000);
  const signal = AbortSignal.any([stop, late]);
  try {
    const request = (url.protocol === 'https:' ? https : http).get(url, {
      ...connection,
      hostname: connection.host,
      headers: { ...HEADERS, ...headers, host: url.host },
      agent: false,
      signal,
    });
    // Once there is a response, its own stream reports what goes wrong.
    request.on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const { statusCode: status = 0, headers: given } = response;
    const location = REDIRECTS.includes(status) ? given.location : undefined;
    try {
      const body = location ? Buffer.alloc(0) : await readBody(addAbortSignal(signal, response));
      return { status, location, type: given['content-type'] ?? '', body };
    } finally {
      request.destroy();
    }
  } catch (error) {
    const cause = late.aborted ? `it took over ${SECONDS} seconds` : messageOf(error);
    throw new Error(`Could not fetch from ${url.host}: ${cause}.`);
  }
}

async function readBody(response: IncomingMessage): Promise<Buffer> {
  const limit = FILE_TYPE.test(response.headers['content-type'] ?? '') ? LIMITS.file : LIMITS.text;
  const maxBytes = limit * 1024 * 1024;
  const tooLarge = (): Error => new Error(`the response is over the limit of ${limit} MB`);
  if (Number(response.headers['content-length']) > maxBytes) throw tooLarge();
  const decoder = DECODERS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  const stream: Readable = decoder ? pipeline(response, decoder(), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
