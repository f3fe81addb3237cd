import { sameName } from '../protocol/names.ts';

/** Someone whom a message can go to, and the other names that people would call them by. */
export interface Recipient {
  name: string;
  aliases: string[];
}

/** The word after the `@` that a message starts with, if it does. */
export const openingMention = (text: string): string | undefined => text.match(/^\s*@([^\s,:;?!…—]+)/)?.[1];

/** Whether a word anywhere in the text starts with `@`. */
export const hasMention = (text: string): boolean => /(?<![\p{L}\p{N}])@[\p{L}\p{N}]/u.test(text);

/** A name ends at a space or at punctuation, but not at the marks inside `@scout/core` or `@all.js`. */
const END_OF_NAME = /^(\p{P}+\s|[\s,:;?!…—])[\s,:]*/u;

const namesOf = ({ name, aliases }: Recipient): string[] => [name, ...aliases];

/**
 * Those whom the `@name` at the start of a text may mean, and the words after it. Names have spaces, so only the roster
 * can say where one ends: the longest that fits counts.
 */
export function readMention(text: string, recipients: Recipient[]): { meant: string[]; rest: string } | undefined {
  const typed = text.match(/^\s*@(.*)$/s)?.[1] ?? '';
  const fits = (name: string) =>
    sameName(typed.slice(0, name.length), name) && END_OF_NAME.test(typed.slice(name.length));
  const [longest] = recipients
    .flatMap(namesOf)
    .filter(fits)
    .sort((a, b) => b.length - a.length);
  if (!longest) return undefined;
  const called = recipients.filter((recipient) => namesOf(recipient).some((name) => sameName(name, longest)));
  return { meant: called.map(({ name }) => name), rest: typed.slice(longest.length).replace(END_OF_NAME, '') };
}

/** Whether more typing could still make the whole text a mention, as `@Code ` may become `@Code Reviewer_1`. */
export const isUnfinishedMention = (text: string, recipients: Recipient[]): boolean =>
  recipients.flatMap(namesOf).some((name) => `@${name}`.toLowerCase().startsWith(text.toLowerCase()));

/** What an unfinished `@…` or `/…` may mean, those that start with it first. */
export function matching<Item extends { name: string }>(text: string, sign: '@' | '/', items: Item[]): Item[] {
  if (!text.startsWith(sign)) return [];
  const typed = text.slice(1).toLowerCase();
  const place = ({ name }: Item) => name.toLowerCase().indexOf(typed);
  return items.filter((item) => place(item) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}
