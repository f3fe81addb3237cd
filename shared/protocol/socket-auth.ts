export const SOCKET_PROTOCOL = 'muster';
export const TOKEN_PROTOCOL_PREFIX = 'token.';

/** A page cannot set `Authorization` on a WebSocket, and URLs end up in logs, so the token goes in hex as a subprotocol. */
export function socketProtocols(token: string): string[] {
  const hex = Array.from(new TextEncoder().encode(token), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return [SOCKET_PROTOCOL, TOKEN_PROTOCOL_PREFIX + hex];
}

/** The link that opens the page. Browsers do not send what follows the `#`. */
export const linkTo = (url: string, token: string): string => `${url}/#token=${encodeURIComponent(token)}`;
