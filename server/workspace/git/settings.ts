// Reads and writes the text of a git configuration file.
import { runGit } from './git.ts';

export type Entry = [key: string, value: string];

/** Each key's values. */
export type Settings = Map<string, string[]>;

/** What `git config --null` has printed. */
export const entriesIn = (listing: string): Entry[] =>
  [...listing.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(([, key = '', value = 'true']) => [key, value]);

/** Without the files that it includes. The text and the result have one character for each byte. */
export async function parseSettings(text = ''): Promise<Settings> {
  const listing = await runGit(['config', '--file', '-', '--no-includes', '--list', '--null'], { input: text });
  const settings: Settings = new Map();
  for (const [key, value] of entriesIn(listing.toString('latin1')))
    settings.set(key, [...(settings.get(key) ?? []), value]);
  return settings;
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
const written = (value: string): string => (/^[^\s"\\#;]+( [^\s"\\#;]+)*$/.test(value) ? value : quoted(value));

/** Laid out as git would. */
export function formatEntries(entries: Entry[]): string {
  let [text, last] = ['', ''];
  for (const [key, value] of entries) {
    const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
    const header = `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n`;
    text += `${header === last ? '' : header}\t${name} = ${written(value)}\n`;
    last = header;
  }
  return text;
}

export const formatSettings = (settings: Settings): string =>
  formatEntries([...settings].flatMap(([key, values]) => values.map((value): Entry => [key, value])));
