import { customAlphabet } from 'nanoid';

/** Nine letters and digits: the one form of id that every provider takes back. */
export const newCallId: () => string = customAlphabet(
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz',
  9,
);
