// Text as passages, and as the terms that find them.

export interface Text {
  pages: string[];
  /** The name of each page, such as "slide 3". For text that has no pages, what its lines are called. */
  places: string[] | 'paragraph' | 'line';
}

const PASSAGE_LENGTH = 1000;
const BREAKS = ['\n\n', '\n', '。', '. ', ' '];
const MAX_QUERY_TERMS = 64;

/** Scripts whose words no spaces divide, or that join endings to them. A PDF's line may end within a word. */
const UNSPACED =
  /(?:(?=[\p{L}\p{M}\p{N}])[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]\n?){1,2000}/gu;

/** Where to end the passage that begins at `start`: at the strongest break in its second half. */
function endOf(text: string, start: number): number {
  const window = text.slice(start, start + PASSAGE_LENGTH);
  if (window.length < PASSAGE_LENGTH) return text.length;
  const mark = BREAKS.find((each) => window.includes(each, PASSAGE_LENGTH / 2));
  return start + (mark ? window.lastIndexOf(mark) + mark.length : window.replace(/[\uD800-\uDBFF]$/, '').length);
}

export function* passagesOf({ pages, places }: Text): Generator<{ text: string; place: string }> {
  for (const [index, written] of pages.entries()) {
    const page = written.replace(/\r\n?/g, '\n').replaceAll('\0', ' ');
    for (let start = 0, count = 1; start < page.length; ) {
      const text = page.slice(start, endOf(page, start));
      const place = typeof places === 'string' ? `${places} ${count}` : (places[index] as string);
      if (text.trim()) yield { text: text.trim(), place };
      start += text.length;
      count += text.split('\n').length - 1;
    }
  }
}

/** Unspaced text becomes each pair of neighbouring characters and, for the index, each single one too. */
export const termsOf = (text: string, use: 'index' | 'query'): string =>
  text.normalize('NFKC').replace(UNSPACED, (run) => {
    const singles = [...run.replaceAll('\n', '')];
    const pairs = singles.slice(1).map((second, index) => singles[index] + second);
    return ` ${(use === 'index' || pairs.length === 0 ? [...pairs, ...singles] : pairs).join(' ')} `;
  });

/** An FTS5 query for any of the words, none of which is taken as syntax. */
export const queryFor = (words: string): string =>
  [...new Set(termsOf(words, 'query').match(/[\p{L}\p{M}\p{N}]+/gu))]
    .slice(0, MAX_QUERY_TERMS)
    .map((term) => `"${term}"`)
    .join(' OR ');
