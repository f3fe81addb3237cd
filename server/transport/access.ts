import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { Refusal } from '../../shared/refusal.ts';
import { TOKEN_PROTOCOL_PREFIX } from '../../shared/socket-auth.ts';

export interface Access {
  /** Refuses a request that another site made, or that reached this server under another site's name. */
  checkSite(headers: IncomingHttpHeaders): void;
  checkToken(headers: IncomingHttpHeaders): void;
}

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];
const digest = (token: string): Buffer => hash('sha256', token, 'buffer');

export function createAccess(token: string, boundHost: string): Access {
  const expected = digest(token);
  const onEveryInterface = boundHost === '0.0.0.0' || boundHost === '::';
  const names = [...LOOPBACK, hostInUrl(boundHost), ...(onEveryInterface ? [hostname()] : [])].map((name) =>
    name.toLowerCase(),
  );
  // DNS rebinding needs a name, so a server that was opened to the network can accept any address.
  const isOwn = (name: string): boolean =>
    names.includes(name) || (onEveryInterface && isIP(name.replace(/^\[|\]$/g, '')) !== 0);

  return {
    checkSite({ host = '', origin }) {
      if (!isOwn(host.toLowerCase().replace(/:\d+$/, '')))
        throw new Refusal('forbidden', 'The Host header does not name this server.');
      if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`)
        throw new Refusal('forbidden', 'Requests from other origins are refused.');
    },
    checkToken(headers) {
      if (!timingSafeEqual(digest(tokenIn(headers)), expected))
        throw new Refusal(
          'unauthorized',
          'The token is missing or wrong. Use the link that Muster printed when it started.',
        );
    },
  };
}

export const hostInUrl = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);

function tokenIn({ authorization = '', 'sec-websocket-protocol': protocols = '' }: IncomingHttpHeaders): string {
  const offered = protocols.split(/\s*,\s*/).find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX));
  if (offered) return Buffer.from(offered.slice(TOKEN_PROTOCOL_PREFIX.length), 'hex').toString();
  return /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
}
