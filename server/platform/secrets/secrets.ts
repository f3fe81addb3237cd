import { mayGrowIntoToken, namedTokensIn, TOKEN_LENGTH } from '../../../shared/protocol/named-token.ts';

export const REDACTED = '[redacted secret]';

/** Keys and passwords that manuals tell everyone to use. To redact them would garble ordinary files. */
const WELL_KNOWN = new Set(['lm-studio', 'not-needed', 'anything', 'postgres', 'password', 'changeme']);

/** Anything shorter is a placeholder for a server that wants no key, such as "ollama". */
const isReal = (secret: string): boolean => secret.length >= 8 && !WELL_KNOWN.has(secret);

/** The secrets that `text` holds: known ones, and whatever has the form of a person's token. */
const secretsIn = (text: string, secrets: readonly string[]): string[] =>
  secrets.filter((secret) => isReal(secret) && text.includes(secret)).concat(namedTokensIn(text));

/** `text` with a marker in place of each secret. */
export function redact(text: string, secrets: readonly string[]): string {
  const found = secretsIn(text, secrets);
  // Longest first, because one secret may contain another.
  found.sort((a, b) => b.length - a.length);
  return found.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
}

export const holdsSecret = (text: string, secrets: readonly string[]): boolean => secretsIn(text, secrets).length > 0;

/** The first place at or after `from` where the rest of `text` may yet grow into a secret. */
function unfinishedSecretAt(text: string, from: number, secrets: readonly string[]): number {
  const longest = Math.max(TOKEN_LENGTH, ...secrets.map((secret) => secret.length));
  for (let at = Math.max(from, text.length - longest); at < text.length; at++) {
    const rest = text.slice(at);
    if (mayGrowIntoToken(rest) || secrets.some((secret) => secret !== rest && secret.startsWith(rest))) return at;
  }
  return text.length;
}

/** Splits a stream's text so far into what can be redacted now and what must wait for the next chunk. */
export function splitBeforeSecret(text: string, secrets: readonly string[]): [ready: string, held: string] {
  const real = secrets.filter(isReal);
  let cut = unfinishedSecretAt(text, 0, real);
  // What looks like the start of one secret may be the end of a whole one.
  for (const secret of secretsIn(text, real)) {
    const at = text.indexOf(secret, cut - secret.length + 1);
    if (at >= 0 && at < cut) cut = unfinishedSecretAt(text, at + secret.length, real);
  }
  return [text.slice(0, cut), text.slice(cut)];
}

/** The server's environment, less Muster's own settings and every variable that holds a secret. */
export function commandEnvironment(secrets: readonly string[]): NodeJS.ProcessEnv {
  const isPrivate = (name: string, value = '') =>
    name.startsWith('MUSTER_') || name === 'OPENAI_API_KEY' || holdsSecret(`${name}=${value}`, secrets);
  return Object.fromEntries(Object.entries(process.env).filter(([name, value]) => !isPrivate(name, value)));
}

export const CREDENTIAL_NAME =
  /TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|WEBHOOK|CREDENTIAL|APIKEY|(^|_)(KEY|AUTH|PASS|PAT|DSN)(_ID)?$/i;
