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
/** As in Chromium. Node's own limit is less than some sites send in cookies and policies. */
const MAX_HEADER_BYTES = 256 * 1024;
const MAX_REFRESH_PAGE_BYTES = 4096;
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
  { connection, maySelfSign }: Route,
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
      maxHeaderSize: MAX_HEADER_BYTES,
      // Browsers take headers that break the standard. That can confuse no later response, as the connection has none.
      insecureHTTPParser: true,
      ...(maySelfSign && { rejectUnauthorized: false }),
      signal,
    });
    // Once there is a response, its own stream reports what goes wrong.
    request.on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const { statusCode: status = 0, headers: given } = response;
    const type = given['content-type'] ?? '';
    // Node reads headers as Latin-1, but servers write an address in UTF-8.
    const location = REDIRECTS.includes(status) && Buffer.from(given.location ?? '', 'latin1').toString();
    try {
      if (location) return { status, location, type, body: Buffer.alloc(0) };
      const body = await readBody(addAbortSignal(signal, response));
      return {
        status,
        location: status === 200 && /html/i.test(type) ? refreshTarget(body, url) : undefined,
        type,
        body,
      };
    } finally {
      request.destroy();
    }
  } catch (error) {
    const cause = late.aborted ? `it took over ${SECONDS} seconds` : messageOf(error);
    throw new Error(`Could not fetch from ${url.host}: ${cause}.`);
  }
}

/** Static sites redirect with a small page that refreshes to the new address at once. */
function refreshTarget(body: Buffer, from: URL): string | undefined {
  if (body.length > MAX_REFRESH_PAGE_BYTES) return undefined;
  const html = body.toString().replace(/<noscript.*?<\/noscript>|<!--.*?-->/gis, '');
  const tag = /<meta\b[^>]*http-equiv=["']?refresh[^>]*>/i.exec(html)?.[0] ?? '';
  const target = /content=["']?\s*0\s*;\s*url\s*=\s*["']?([^"'>\s]+)/i.exec(tag)?.[1]?.replaceAll('&amp;', '&');
  const next = target && URL.canParse(target, from.href) ? new URL(target, from) : undefined;
  return next && /^https?:$/.test(next.protocol) && next.href !== from.href ? next.href : undefined;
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
