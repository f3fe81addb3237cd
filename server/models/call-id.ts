import { createHash } from 'node:crypto';
import { customAlphabet } from 'nanoid';
import type { Endpoint } from './endpoint.ts';

/** Nine letters and digits: the one form of id that every provider takes back. */
export const newCallId: () => string = customAlphabet(
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz',
  9,
);

const FORMS = { any: /^/, plain: /^[\w-]{1,40}$/, nine: /^[A-Za-z0-9]{9}$/ };

/** An id from any provider as this one takes it. A call and its result come out the same, in every request. */
export const callIdFor = ({ quirks }: Endpoint, id: string): string =>
  FORMS[quirks.callIds].test(id) ? id : createHash('sha1').update(id).digest('hex').slice(0, 9);
