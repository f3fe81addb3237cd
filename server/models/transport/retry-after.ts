import type { IncomingHttpHeaders } from 'node:http';

/** As in "try again in 1m2.5s", "retry after 45 seconds" and Gemini's `"retryDelay": "7s"`. */
const STATED = /(?:(?:try again|retry) (?:in|after) |retryDelay\W+)((?:[\d.]+ ?(?:ms|[hms])[a-z]* ?)+)/i;
const UNITS: [name: RegExp, milliseconds: number][] = [
  [/^(ms|milli)/, 1],
  [/^s/, 1000],
  [/^m/, 60_000],
  [/^h/, 3_600_000],
];

function statedIn(body: string): number {
  const parts = [...(STATED.exec(body)?.[1]?.toLowerCase() ?? '').matchAll(/([\d.]+) ?([a-z]+)/g)];
  const lengths = parts.map(
    ([, count, unit = '']) => Number(count) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0),
  );
  return lengths.length > 0 ? lengths.reduce((sum, length) => sum + length) : Number.NaN;
}

/** The wait that an error asks for. An error in the middle of a stream has no headers, and can only say it in words. */
export function retryAfterMs(headers: IncomingHttpHeaders, body: string): number | undefined {
  const after = headers['retry-after'];
  const readings = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after ?? '') - Date.now(),
    statedIn(body),
  ];
  const wait = readings.find(Number.isFinite);
  return wait && Math.max(0, Math.ceil(wait));
}
