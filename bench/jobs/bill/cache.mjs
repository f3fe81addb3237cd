// Prefix caching as Anthropic and OpenAI document it. Prices are in units of one uncached input token.
//
// A prompt is a list of parts, each `{ text, lifetime? }`, where a lifetime in seconds marks a breakpoint. `look` says
// what is read and written. Others can read what was written only after `keep`, which is called when the reply begins.
import { createHash } from 'node:crypto';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

const LEAST_CACHED = 1024;
const FIVE_MINUTES = 300;
const READ = 0.1;

/** Each part as the prefix that it ends. */
function prefixesOf(parts) {
  const hash = createHash('sha1');
  let tokens = 0;
  return parts.map(({ text, lifetime }) => {
    tokens += countTokens(text, { disallowedSpecial: new Set() });
    return { key: hash.update(text).copy().digest('hex'), tokens, lifetime };
  });
}

function createEntries() {
  const entries = new Map();
  return {
    holds: ({ key }, now) => entries.get(key)?.until >= now,
    /** A read gives an entry its whole lifetime again. */
    keep({ key, lifetime = 0 }, now) {
      const { until = 0, lifetime: before = 0 } = entries.get(key) ?? {};
      const longest = Math.max(lifetime, until >= now ? before : 0);
      entries.set(key, { lifetime: longest, until: Math.max(until, now + longest) });
    },
  };
}

/** It writes only at breakpoints, and from each looks back 20 blocks for an earlier write. */
export function anthropicCache() {
  const entries = createEntries();
  return {
    outputPrice: 5,
    look(parts, now) {
      const prefixes = prefixesOf(parts);
      const marked = prefixes.filter(({ lifetime }) => lifetime);
      if (marked.length > 4) throw new Error('A request may have four breakpoints at most.');
      const breakpoints = marked.filter(({ tokens }) => tokens >= LEAST_CACHED);
      const hits = breakpoints.flatMap((breakpoint) => {
        const end = prefixes.indexOf(breakpoint) + 1;
        return prefixes.slice(Math.max(end - 20, 0), end).findLast((prefix) => entries.holds(prefix, now)) ?? [];
      });
      const read = Math.max(0, ...hits.map(({ tokens }) => tokens));
      let [cached, price] = [read, read * READ];
      for (const { tokens, lifetime } of breakpoints.filter(({ tokens }) => tokens > read)) {
        price += (tokens - cached) * (lifetime > FIVE_MINUTES ? 2 : 1.25);
        cached = tokens;
      }
      const input = prefixes.at(-1).tokens;
      const keep = () => {
        for (const prefix of [...hits, ...breakpoints]) entries.keep(prefix, now);
      };
      return { input, read, written: cached - read, price: price + input - cached, keep };
    },
  };
}

/** It keeps every prefix at no charge, for up to ten minutes, and reads in steps of 128 tokens. */
export function openAiCache() {
  const entries = createEntries();
  return {
    outputPrice: 6,
    look(parts, now) {
      const prefixes = prefixesOf(parts);
      const long = prefixes.filter(({ tokens }) => tokens >= LEAST_CACHED);
      const found = long.findLast((prefix) => entries.holds(prefix, now))?.tokens ?? 0;
      const read = found - (found % 128);
      const input = prefixes.at(-1).tokens;
      const keep = () => {
        for (const { key } of long) entries.keep({ key, lifetime: 2 * FIVE_MINUTES }, now);
      };
      return { input, read, written: 0, price: read * READ + input - read, keep };
    },
  };
}
