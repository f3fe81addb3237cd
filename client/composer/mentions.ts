import { sameName } from '../../shared/names.ts';

/** Splits `@name text` into its recipient and the rest. Names have spaces, so only the roster can say where one ends. */
export function splitMention(text: string, names: string[]): { to: string; text: string } | undefined {
  const to = names.find(
    (name) => sameName(text.slice(0, name.length + 1), `@${name}`) && /^[\s,:]/.test(text.slice(name.length + 1)),
  );
  return to ? { to, text: text.slice(to.length + 1).replace(/^[\s,:]+/, '') } : undefined;
}

/** What an unfinished `@…` or `/…` may mean, those that start with it first. */
export function matching<Item extends { name: string }>(text: string, sign: '@' | '/', items: Item[]): Item[] {
  if (!text.startsWith(sign)) return [];
  const typed = text.slice(1).toLowerCase();
  const place = ({ name }: Item) => name.toLowerCase().indexOf(typed);
  return items.filter((item) => place(item) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}

/** The word after the `@` that a message starts with, if it does. */
export const openingMention = (text: string): string | undefined => text.match(/^\s*@([^\s,:]+)/)?.[1];
