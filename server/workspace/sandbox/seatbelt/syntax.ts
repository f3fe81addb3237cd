// The pieces of a Seatbelt profile, which is written in Scheme.

/** Scheme reads JSON's `\u0001` and `\b` as other text, so only the two characters that could end a string are escaped. */
export const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

export const literal = (path: string): string => `(literal ${quote(path)})`;
export const subpath = (path: string): string => `(subpath ${quote(path)})`;

/** Matches paths that begin with `start`, taken as it is, and go on as the regular expression `rest` says. */
export const pattern = (start: string, rest = ''): string =>
  `(regex ${quote(`^${start.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}${rest}`)})`;

/** What `filter` matches and none of `exceptions` does. */
export const except = (filter: string, exceptions: string[]): string =>
  exceptions.length === 0 ? filter : `(require-all ${filter} (require-not (require-any ${exceptions.join(' ')})))`;

/** A rule without a filter would apply to everything, so an empty list gives no rule. */
const rule = (effect: string) => (operations: string, filters: string[]) =>
  filters.length === 0 ? '' : `(${effect} ${operations} ${filters.join(' ')})`;

export const allow = rule('allow');
export const deny = rule('deny');
