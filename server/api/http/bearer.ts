import type { IncomingHttpHeaders } from 'node:http';
import { TOKEN_PROTOCOL_PREFIX } from '../../../shared/protocol/socket-auth.ts';

/** The token in a request's headers, or an empty string. */
export function tokenIn({ authorization = '', 'sec-websocket-protocol': protocols = '' }: IncomingHttpHeaders): string {
  const offered = protocols.split(/\s*,\s*/).find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX));
  if (offered) return Buffer.from(offered.slice(TOKEN_PROTOCOL_PREFIX.length), 'hex').toString();
  return /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
}
