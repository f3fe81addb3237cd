import { printable } from '../../shared/util/printable.ts';
import { messageOf } from '../../shared/util/text.ts';

export type LogFields = Record<string, string | number | boolean | undefined>;

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
type Level = (typeof LEVELS)[number];

/** One for each server in this process. */
const redactors = new Set<(text: string) => string>();
let least: Level = 'warn';
let asJson = false;

/** For `muster serve`, whose stderr is a log unless a person is reading it. Other commands show only faults, as text. */
export function startServerLog(): void {
  asJson = !process.stderr.isTTY;
  const wanted = process.env.MUSTER_LOG_LEVEL?.trim().toLowerCase() || (asJson ? 'info' : 'warn');
  const level = LEVELS.find((name) => name === wanted);
  if (!level) throw new Error(`MUSTER_LOG_LEVEL must be one of ${LEVELS.join(', ')}.`);
  least = level;
}

/** Passes all that is logged through `redact`, until the returned function is called. */
export function redactLog(redact: (text: string) => string): () => void {
  redactors.add(redact);
  return () => redactors.delete(redact);
}

const redacted = (_key: string, value: unknown): unknown =>
  typeof value === 'string' ? [...redactors].reduce((text, redact) => redact(text), value) : value;

const at =
  (level: Level) =>
  (subject: unknown, fields?: LogFields): void => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
    const message = messageOf(subject);
    if (asJson) console.error(JSON.stringify({ time: new Date(), level, message, ...fields }, redacted));
    else console.error(printable([redacted('', message), fields && JSON.stringify(fields, redacted)].join(' ').trim()));
  };

/** What the server tells its operator, as words or a thrown error. It goes to stderr, since stdout is the command's. */
export const log = { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
