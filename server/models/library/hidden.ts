// The parts of a saved entry that the page is never shown, and so cannot send back.
import { type Connection, ModelEntry, type ModelInfo } from '../../../shared/api/models.ts';
import { addressOf, sameOrigin } from './address.ts';
import { own, servedIn } from './file.ts';
import type { Library } from './library.ts';
import { variableIn } from './variables.ts';

const PRIVATE_PARTS = ['username', 'password', 'search'] as const;

/** A `provider/model` has no entry of its own, and may borrow the key of one. */
function savedAs(library: Library, name: string): ModelEntry | undefined {
  const known = name ? library.find(name) : undefined;
  return own(servedIn(library.content), name) ?? (known?.name === name ? known.entry : undefined);
}

export function hiddenIn(library: Library, name: string): ModelInfo['hidden'] {
  const saved = savedAs(library, name);
  const { baseUrl } = addressOf(saved ?? {}, library.environment);
  if (!saved || !baseUrl) return undefined;
  const key = Boolean(saved.apiKey) && !variableIn(saved.apiKey);
  const url = new URL(baseUrl);
  const inUrl = saved.baseUrl && PRIVATE_PARTS.some((part) => url[part]);
  return key || inUrl ? { origin: url.origin, key } : undefined;
}

function withPrivateParts(given?: string, saved?: string): string | undefined {
  if (!given || !saved) return given;
  const [url, old] = [new URL(given), new URL(saved)];
  const missing = PRIVATE_PARTS.filter((part) => old[part] && !url[part]);
  for (const part of missing) url[part] = old[part];
  return missing.length > 0 ? url.href : given;
}

/** `entry` with the hidden parts of the one saved as `name`. They follow it to another host only with `keepKey`. */
export function withHiddenParts<Entry extends Connection>(
  library: Library,
  { entry, name = '', keepKey }: { entry: Entry; name?: string; keepKey?: boolean },
): Entry {
  library.refresh(true);
  const saved = savedAs(library, name);
  if (!saved) return entry;
  const [before, after] = [saved, entry].map((each) => addressOf(each, library.environment).baseUrl);
  if (!keepKey && !sameOrigin(before, after)) return entry;
  return { ...entry, baseUrl: withPrivateParts(entry.baseUrl, saved.baseUrl), apiKey: entry.apiKey ?? saved.apiKey };
}

/** What the user wrote in an entry beside Muster's own fields, such as a note. */
export const otherFieldsOf = (entry: object = {}): object =>
  Object.fromEntries(Object.entries(entry).filter(([field]) => !Object.hasOwn(ModelEntry.shape, field)));
