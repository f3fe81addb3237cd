// Ways to put text in Markdown so that it stays text.
import { headline } from '../util/text.ts';

export const inline = (text: string): string => headline(text, 300).replace(/[\\`*_[\]<>&#!~|]/g, '\\$&');

export function fenced(text: string | undefined): string {
  if (!text) return '';
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
