export const REDACTED = '[redacted secret]';

/** Anything shorter is a placeholder for a server that wants no key, such as "ollama". */
const isReal = (secret: string): boolean => secret.length >= 8;

/** `text` with a marker in place of each secret. */
export function redact(text: string, secrets: readonly string[]): string {
  const found = secrets.filter((secret) => isReal(secret) && text.includes(secret));
  // Longest first, because one secret may contain another.
  found.sort((a, b) => b.length - a.length);
  return found.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
}
