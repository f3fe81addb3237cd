// Finds skills, roles, tools and notes by the words of their names and descriptions. The index makes it cheap enough to run for every turn.

interface Described {
  name: string;
  description: string;
}

const FILLERS = new Set(
  'a an and any are as at be by can do for from how i if in into is it me my of on or please that the this to use used we when with you your'.split(
    ' ',
  ),
);
/** Scripts without spaces are matched by overlapping pairs of characters. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+/gu;
/** Words are compared less this, so that `reviewer` finds `reviewing`, and `query` finds `queries`. */
const ENDING = /(?<=.{3})(ing|ed|ers?|ies|es|e|s|(?<![aeiou])y)$/;

export function wordsOf(text: string): Set<string> {
  const spaced = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(UNSPACED, (run) => ` ${[...run].map((first, index, all) => first + (all[index + 1] ?? '')).join(' ')} `);
  const words = (spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).filter((word) => !FILLERS.has(word));
  return new Set(words.map((word) => word.replace(ENDING, '')));
}

/** Gives the best first. `least` is the weight that a match needs: 2 for each word in a name, and 1 in a description. */
export type Search<Item> = (query: string, limit: number, least?: number) => Item[];

type Index<Item> = Map<string, { item: Item; weight: number }[]>;

function indexOf<Item extends Described>(items: readonly Item[]): Index<Item> {
  const index: Index<Item> = new Map();
  for (const item of items) {
    const inName = wordsOf(item.name);
    for (const word of wordsOf(`${item.name} ${item.description}`)) {
      if (!index.has(word)) index.set(word, []);
      index.get(word)?.push({ item, weight: inName.has(word) ? 2 : 1 });
    }
  }
  return index;
}

export function createSearch<Item extends Described>(items: readonly Item[]): Search<Item> {
  let index: Index<Item> | undefined;
  return (query, limit, least = 1) => {
    index ??= indexOf(items);
    const matches = new Map<Item, { weight: number; score: number }>();
    for (const word of wordsOf(query)) {
      const hits = index.get(word) ?? [];
      const rarity = Math.log(1 + items.length / hits.length);
      for (const { item, weight } of hits) {
        const before = matches.get(item) ?? { weight: 0, score: 0 };
        matches.set(item, { weight: before.weight + weight, score: before.score + weight * rarity });
      }
    }
    return [...matches]
      .filter(([, { weight }]) => weight >= least)
      .sort(([, a], [, b]) => b.score - a.score)
      .slice(0, limit)
      .map(([item]) => item);
  };
}
