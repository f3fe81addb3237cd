// The words in a text that may be paths.
import { MENTION_LIMITS } from '../../shared/protocol/limits.ts';
import { unlessFails } from '../../shared/util/unless-fails.ts';

export interface Mention {
  /** Empty if the words cannot be a path. */
  path: string;
  line?: number;
}

/** Such as `:12`, `:12:5`, `:12-20` and `#L12-L20`. */
const LINE = /(?::|#L)(\d+)(?:[:-]L?\d+)?/;
const ENDS_IN_LINE = new RegExp(`${LINE.source}$`);
/** A word that may be a path, or whatever stands between backticks. */
const WORD = new RegExp(`(?<=\`)[^\`\\s][^\`\\n]*\\.\\w+(?=\`)|[\\p{L}\\p{M}\\p{N}_./@+-]+(?:${LINE.source})?`, 'gu');
const HAS_FOLDER_OR_EXTENSION = /[^/]\/[^/]|\.\d?[a-z]\w*$/i;

export function mentionIn(words: string): Mention {
  if (words.length > MENTION_LIMITS.length) return { path: '' };
  const line = ENDS_IN_LINE.exec(words)?.[1];
  return { path: words.replace(ENDS_IN_LINE, ''), line: line ? Number(line) : undefined };
}

/** The target of a link. One in the file `from` starts at that file's folder, or with a slash at the workspace. */
export function mentionInLink(address: string, from?: string): Mention {
  const target = address.replace(/^file:\/\/|\?.*|#(?!L\d).*/gi, '');
  const decoded = unlessFails(() => decodeURIComponent(target)) ?? target;
  if (!from || !decoded) return mentionIn(decoded);
  return mentionIn(`./${decoded.startsWith('/') ? '' : from.slice(0, from.lastIndexOf('/') + 1)}${decoded}`);
}

/** `text` in pieces, of which those with a `mention` may be paths. */
export function splitAtMentions(text: string): { words: string; mention?: Mention }[] {
  const pieces: ReturnType<typeof splitAtMentions> = [];
  let end = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    // What begins with two slashes is the rest of a web address.
    if (word.length > MENTION_LIMITS.length || word.startsWith('//')) continue;
    const words = word.replace(/\.+$/, '');
    const mention = mentionIn(words.replace(/^@/, ''));
    if (!HAS_FOLDER_OR_EXTENSION.test(mention.path)) continue;
    pieces.push({ words: text.slice(end, index) }, { words, mention });
    end = index + words.length;
  }
  return [...pieces, { words: text.slice(end) }];
}
