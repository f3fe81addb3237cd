// A named token is this prefix and then hex digits: first the id of its record, then 256 random bits. Muster keeps only
// hashes, so this form is all that it has to tell one in a text.
export const TOKEN_PREFIX = 'muster_';
export const TOKEN_ID_DIGITS = 16;
export const TOKEN_RANDOM_BYTES = 32;

const DIGITS = TOKEN_ID_DIGITS + TOKEN_RANDOM_BYTES * 2;
const WHOLE = new RegExp(`${TOKEN_PREFIX}[0-9a-f]{${DIGITS}}`, 'g');
const BEGUN = new RegExp(`^${TOKEN_PREFIX}[0-9a-f]{0,${DIGITS - 1}}$`);

export const TOKEN_LENGTH = TOKEN_PREFIX.length + DIGITS;

export const namedTokensIn = (text: string): string[] => text.match(WHOLE) ?? [];

export const mayGrowIntoToken = (text: string): boolean => TOKEN_PREFIX.startsWith(text) || BEGUN.test(text);
