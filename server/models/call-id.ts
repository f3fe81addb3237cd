import { createHash } from 'node:crypto';
import { customAlphabet } from 'nanoid';
import type { Endpoint } from './endpoint.ts';

/** Nine letters and digits: the only form of id that every provider accepts. */
export const newCallId: () => string = customAlphabet(
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz',
  9,
);

const FORMS = { any: /^/, plain: /^[\w-]{1,40}$/, nine: /^[A-Za-z0-9]{9}$/ };

/** Converts an id to a form that this provider accepts. It is deterministic, so a call and its result still match. */
export const callIdFor = ({ quirks }: Endpoint, id: string): string =>
  FORMS[quirks.callIds].test(id) ? id : createHash('sha1').update(id).digest('hex').slice(0, 9);
