/** A line that is not blank, and its number from 1. */
export interface Line {
  number: number;
  text: string;
}

/**
 * The lines of a text that arrives in pieces. Nothing is kept but the line at hand. One that grows past `limit()`
 * is given as it stands, for the reader to refuse.
 */
export async function* linesOf(pieces: AsyncIterable<string>, limit: () => number): AsyncGenerator<Line> {
  let number = 1;
  let text = '';
  let afterReturn = false;
  for await (const piece of pieces) {
    let start = 0;
    // This goes by character because splitting would make a string of every blank line.
    for (let at = 0; at < piece.length; at++) {
      const character = piece[at];
      if (character === '\r' || character === '\n') {
        if (at > start) text += piece.slice(start, at);
        if (text.trim()) yield { number, text };
        if (character === '\r' || !afterReturn) number++;
        text = '';
        start = at + 1;
      }
      afterReturn = character === '\r';
    }
    text += piece.slice(start);
    if (text.length > limit()) break;
  }
  if (text.length > limit() || text.trim()) yield { number, text };
}
