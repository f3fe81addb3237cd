import { clip } from '../../../shared/util/text.ts';

export interface Endpoint {
  /** As in a URL: in lower case, and an IPv6 address in brackets. */
  hostname: string;
  port: number;
}

/** A URL that the web tools can open. */
export function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(`Only http:// and https:// URLs can be opened, and "${clip(text, 200)}" is not one.`);
}

export const endpointOf = ({ hostname, port, protocol }: URL): Endpoint => ({
  hostname,
  port: Number(port || (protocol === 'https:' ? 443 : 80)),
});

/** What approvals and rules call an endpoint. */
export const targetOf = ({ hostname, port }: Endpoint): string =>
  port === 80 || port === 443 ? hostname : `${hostname}:${port}`;
