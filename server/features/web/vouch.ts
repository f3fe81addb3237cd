// The team takes each URL in a web tool's result as known, and fetches it unasked. It knows schemes in lower case only.
import { unescape as percentDecoded } from 'node:querystring';

const NOTE = '\n\n[A URL with its scheme in capitals works as usual, but may need approval.]';

const noted = (marked: string, text: string): string => (marked === text ? text : marked + NOTE);

/** For a page on a private address, which the team may have written. Links within it are private too. */
export function disownForeign(text: string, { origin }: URL): string {
  const mark = (scheme: string, at: number): string =>
    text.startsWith(`${origin}/`, at) ? scheme : scheme.toUpperCase();
  return noted(text.replace(/https?:\/\//g, mark), text);
}

const essence = (text: string): string =>
  percentDecoded(text)
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();

/** For an answer that may repeat what the model `sent`, as a site's search page does. */
export function disownEchoes(text: string, sent: string): string {
  const said = essence(sent);
  const mark = (url: string, scheme: string, rest: string): string =>
    said.includes(essence(rest)) ? scheme.toUpperCase() + rest : url;
  return noted(text.replace(/(https?:\/\/)([^\s<>"`)\]]{1,2000})/g, mark), text);
}
