// One server's entry in a configuration file, in any tool's dialect.

import { McpEntry } from '../../../../shared/api/mcp.ts';
import { invalidFields, parseOrRefuse, Refusal } from '../../../../shared/protocol/refusal.ts';
import { isObject } from '../../../../shared/util/is-object.ts';
import { fold } from '../../../library/loader/fields.ts';

type Field = keyof McpEntry;
export const FIELDS = Object.keys(McpEntry.shape) as Field[];

const SPELLINGS = new Map<string, Field>([
  ...FIELDS.map((field) => [fold(field), field] as const),
  ['httpurl', 'url'],
  ['serverurl', 'url'],
  ['disabled', 'enabled'],
]);

export const fieldOf = (key: string): Field | undefined => SPELLINGS.get(fold(key));

/** A port or a switch is often written without quotes. */
const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

/** Other tools keep more here, or only a switch. */
function oauthIn(written: unknown): unknown {
  if (!isObject(written)) return undefined;
  const given = new Map(Object.entries(written).map(([key, value]) => [fold(key), asText(value) ?? undefined]));
  const scope = [given.get('scope') ?? given.get('scopes') ?? []].flat().join(' ') || undefined;
  const fields = Object.entries({ clientId: given.get('clientid'), clientSecret: given.get('clientsecret'), scope });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

function normalise(key: string, value: unknown): unknown {
  if (fieldOf(key) === 'oauth') return oauthIn(value);
  if (fieldOf(key) === 'roots') return typeof value === 'boolean' ? value : undefined;
  if (fold(key) === 'disabled') return typeof value === 'boolean' ? !value : value;
  if (fieldOf(key) === 'timeoutSeconds' && /^\d+$/.test(String(value))) return Number(value);
  if (Array.isArray(value)) return value.map(asText);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, item]) => (item === null ? [] : [[name, asText(item)]])),
  );
}

function checkTransport({ command, url, headers = {} }: McpEntry): void {
  const refuse = (reason: string): never => {
    throw new Refusal('invalid', reason);
  };
  if (!command && !url) refuse('it needs a command or a url');
  if (command && url) refuse('it has both a command and a url, and needs only one');
  if (url && !/^(https?:\/\/|\$\{)/i.test(url))
    throw invalidFields({ path: ['url'], problem: 'must start with http:// or https://' });
  if (url && !url.includes('${') && !URL.canParse(url))
    throw invalidFields({ path: ['url'], problem: 'must be a whole address, such as https://example.com/mcp' });
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
      throw invalidFields({ path: ['headers'], problem: 'must have names of one word, such as X-Api-Key' });
    if (/[^\t -\xff]/.test(value.trim()))
      throw invalidFields({ path: ['headers', name], problem: 'holds a character that no header has. Copy it again' });
  }
}

/** Refuses with the cause. Keys that belong to other tools are passed over. */
export function readEntry(written: unknown): McpEntry {
  if (!isObject(written)) throw new Refusal('invalid', 'it must be an object with a command or a url');
  const given = Object.entries(written).filter(([, value]) => (value ?? '') !== '');
  if (given.some(([key]) => fold(key) === 'envfile'))
    throw new Refusal('invalid', 'envFile is not read: put its variables in env');
  const fields = given.flatMap(([key, value]) => (fieldOf(key) ? [[fieldOf(key), normalise(key, value)]] : []));
  const entry = parseOrRefuse(McpEntry, Object.fromEntries(fields));
  const transport = fold(String(written.type ?? written.transport ?? ''));
  // A file that a form wrote may keep the other transport's field.
  if (entry.command && entry.url && transport) delete entry[transport === 'stdio' ? 'url' : 'command'];
  checkTransport(entry);
  return entry;
}
