// The names under which this server may be reached.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { Refusal } from '../../../shared/protocol/refusal.ts';

export interface Site {
  /** The origin at which a reverse proxy serves it. */
  publicUrl?: string;
  /** Refuses a request that another site made, or that reached this server under another site's name. */
  check(headers: IncomingHttpHeaders): void;
}

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export function createSite(boundHost: string, givenUrl?: string): Site {
  const publicUrl = givenUrl ? originOf(givenUrl) : undefined;
  const publicName = publicUrl && new URL(publicUrl).hostname;
  const onEveryInterface = boundHost === '0.0.0.0' || boundHost === '::';
  const names = [...LOOPBACK, hostInUrl(boundHost), ...(onEveryInterface ? [hostname()] : [])].map((name) =>
    name.toLowerCase(),
  );
  // DNS rebinding needs a name, so a server that was opened to the network can accept any address.
  const isOwn = (name: string): boolean =>
    names.includes(name) || (onEveryInterface && isIP(name.replace(/^\[|\]$/g, '')) !== 0);

  return {
    publicUrl,
    check(headers) {
      const [host = '', origin] = [headers.host?.toLowerCase(), headers.origin?.toLowerCase()];
      const name = host.replace(/:\d+$/, '');
      const direct = isOwn(name);
      if (!direct && name !== publicName)
        throw new Refusal('forbidden', 'The Host header does not name this server. Behind a proxy, set --public-url.');
      if (origin !== undefined && origin !== publicUrl && !(direct && origin === `http://${host}`))
        throw new Refusal('forbidden', 'Requests from other origins are refused. Behind a proxy, set --public-url.');
    },
  };
}

/** Refuses a path, since the page and the API are at the root. */
export function originOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`)
    throw new Refusal('invalid', 'The public URL must be like https://muster.example.com, with no path.');
  return url.origin;
}

export const hostInUrl = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);
