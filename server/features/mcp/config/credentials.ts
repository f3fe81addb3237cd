// Which parts of an entry are secret, and how it is shown without them.
import { existsSync } from 'node:fs';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { HIDDEN } from '../../../../shared/api/settings.ts';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { REDACTED, redact } from '../../../platform/secrets/secrets.ts';

const CREDENTIAL =
  /(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization)?|credentials?|cookie|(\b|_)pat|dsn)(_?v?\d+)?$/i;
/** Within any text: a URL's password, a bearer token, and the value in `NAME=VALUE` when the name is a credential's. */
const EMBEDDED = /(:\/\/[^\s/:@]*:)([^\s/@]+)(?=@)|(\bBearer )([\w.~+/=-]+)|(?<![\w-])([\w-]+=)([\w.~+/=%-]+)/g;

/** A path is never treated as a secret, since redacting it would only garble what tools say. */
export const isPath = (value: string): boolean => value.startsWith('/') && existsSync(value);

/** Changes each value of an entry. `label` is the name of its variable or header, or the flag before an argument. */
export function mapValues(entry: McpEntry, change: (value: string, label: string) => string): McpEntry {
  const { command, args, env, cwd, url, headers, oauth } = entry;
  const inMap = (map?: Record<string, string>) =>
    map && Object.fromEntries(Object.entries(map).map(([name, value]) => [name, change(value, name)]));
  const flagBefore = (index: number, value: string) =>
    (!value.startsWith('-') && /^--?[\w-]+$/.exec(args?.[index - 1] ?? '')?.[0]) || '';
  return {
    ...entry,
    command: command && change(command, ''),
    args: args?.map((value, index) => change(value, flagBefore(index, value))),
    env: inMap(env),
    cwd: cwd && change(cwd, ''),
    url: url && change(url, ''),
    headers: inMap(headers),
    oauth: inMap(oauth),
  };
}

function mapCredentials(entry: McpEntry, change: (secret: string) => string): McpEntry {
  const take = (secret: string) =>
    !secret || isPath(secret) || /^\$\{[^}-]*\}$/.test(secret) ? secret : change(secret);
  return mapValues(entry, (value, label) => {
    if (CREDENTIAL.test(label))
      return value.replace(/^((?:Bearer|Basic|Token) +)?(.*)$/is, (_, scheme = '', rest) => scheme + take(rest));
    return value.replace(EMBEDDED, (whole, ...groups: (string | undefined)[]) => {
      const [before = '', secret = ''] = groups.slice(0, 6).filter((group) => group !== undefined);
      return before.endsWith('=') && !CREDENTIAL.test(before.slice(0, -1)) ? whole : before + take(secret);
    });
  });
}

export function credentialsIn(entry: McpEntry): string[] {
  const found: string[] = [];
  mapCredentials(entry, (secret) => {
    found.push(secret);
    return secret;
  });
  return found;
}

export const hide = (entry: McpEntry, secrets: readonly string[]): McpEntry =>
  mapValues(
    mapCredentials(entry, () => HIDDEN),
    (value) => redact(value, secrets).replaceAll(REDACTED, HIDDEN),
  );

/** Restores each hidden value that the user sent back unchanged. */
export function unhide(given: McpEntry, stored: McpEntry, secrets: readonly string[]): McpEntry {
  const valuesOf = (entry: McpEntry) => {
    const values: { value: string; label: string }[] = [];
    mapValues(entry, (value, label) => {
      values.push({ value, label });
      return value;
    });
    return values;
  };
  const originals = valuesOf(stored);
  const shown = valuesOf(hide(stored, secrets));
  return mapValues(given, (value, label) => {
    if (!value.includes(HIDDEN)) return value;
    const at = shown.findIndex((one) => one.value === value && one.label === label);
    if (at < 0)
      throw new Refusal('invalid', `${label || value} holds ${HIDDEN} and has changed, so type its secret again.`);
    shown.splice(at, 1);
    return originals.splice(at, 1)[0]?.value ?? value;
  });
}
