// Tells private addresses from public ones, and connects only to what was checked.

import dns from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { lazyPackage } from '../../platform/lazy-package.ts';

const ipaddr = lazyPackage<typeof import('ipaddr.js')>('ipaddr.js');

export interface Destination {
  /** Some address of the host is loopback, private or otherwise not of the public internet. */
  isPrivate: boolean;
  /** Options for `net.connect` and `http.request`. They never look the name up again, so its answer cannot change. */
  connection: { host: string; lookup: LookupFunction };
}

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const bare = (hostname: string): string => hostname.replace(/^\[(.*)\]$/, '$1');
const isLocalhost = (hostname: string): boolean => /(^|\.)localhost\.?$/i.test(hostname);
/** `process` reads an IPv4 address that is mapped into IPv6 as IPv4. */
const rangeOf = (host: string): string | undefined =>
  ipaddr().isValid(host) ? ipaddr().process(host).range() : undefined;

/** Whether a name or address plainly means this machine. */
export const isLoopback = (hostname: string): boolean =>
  isLocalhost(hostname) || ['loopback', 'unspecified'].includes(rangeOf(bare(hostname)) ?? '');

/** Whether a host is known to be private without a lookup. A lookup sends the name out, so it must wait for consent. */
export const looksPrivate = (hostname: string): boolean =>
  isLocalhost(hostname) || (rangeOf(bare(hostname)) ?? 'unicast') !== 'unicast';

/** Looks a host up, once. An IPv6 address may be in brackets. */
export async function resolveHost(hostname: string): Promise<Destination> {
  const host = bare(hostname);
  const addresses = isLocalhost(host) ? LOOPBACK : await dns.lookup(host, { all: true }).catch(() => []);
  const [first] = addresses;
  if (!first) throw new Error(`The host ${hostname} could not be found.`);
  const lookup: LookupFunction = (_name, { all }, give) =>
    process.nextTick(() => (all ? give(null, addresses) : give(null, first.address, first.family)));
  return { isPrivate: addresses.some(({ address }) => looksPrivate(address)), connection: { host, lookup } };
}
