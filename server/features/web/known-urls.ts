// A URL in a web tool's result becomes known, and is then fetched without asking, but only if its scheme is in lower
// case. So a URL that the model may have written itself is marked by putting its scheme in capitals.
import { unescape as percentDecoded } from 'node:querystring';

const NOTE = '\n\n[A URL with its scheme in capitals works as usual, but may need approval.]';

const withNoteIfMarked = (marked: string, text: string): string => (marked === text ? text : marked + NOTE);

/** For a page on a private address, which the team may have written. Links within it are private too. */
export function markForeignUrls(text: string, { origin }: URL): string {
  const mark = (scheme: string, at: number): string =>
    text.startsWith(`${origin}/`, at) ? scheme : scheme.toUpperCase();
  return withNoteIfMarked(text.replace(/https?:\/\//g, mark), text);
}

const lettersOf = (text: string): string =>
  percentDecoded(text)
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();

/** For an answer that may repeat what the model `sent`, as a site's search page does. */
export function markEchoedUrls(text: string, sent: string): string {
  const said = lettersOf(sent);
  const mark = (url: string, scheme: string, rest: string): string =>
    said.includes(lettersOf(rest)) ? scheme.toUpperCase() + rest : url;
  return withNoteIfMarked(text.replace(/(https?:\/\/)([^\s<>"`)\]]{1,2000})/g, mark), text);
}
