// What the pattern of a rule means, for each kind of action.

import { LRUCache } from 'lru-cache';
import { lazyPackage } from '../../platform/lazy-package.ts';
import type { SimpleCommand } from './command-line.ts';

const picomatch = lazyPackage<typeof import('picomatch')>('picomatch');
/** Separates words, since no word can hold it. */
const WORD_BREAK = '\0';
const globs = new LRUCache<string, (path: string) => boolean>({ max: 1000 });

/** Whether `text` is these pieces with anything between them. It never backtracks. */
function matchesPieces(pieces: string[], text: string): boolean {
  const [first = '', ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

export const matchesName = (pattern: string, name: string): boolean => matchesPieces(pattern.split('*'), name);

export const globOf = (path: string): string => path.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&');

/** A glob with no slash matches a name in any folder, and one that names a folder covers what is in it. */
export function matchesPath(pattern: string, path: string): boolean {
  let matches = globs.get(pattern);
  if (!matches) {
    const glob = (/\/./.test(pattern) ? pattern : `**/${pattern}`).replace(/\/$/, '');
    matches = picomatch()([glob, `${glob}/**`], { dot: true, flags: 's' });
    globs.set(pattern, matches);
  }
  return /^\*+$/.test(pattern) || matches(path);
}

function splitHost(host: string): [name: string, port: string | undefined] {
  const [, name = '', port] = /^(.*?)\.?(?::(\d+))?$/s.exec(host.toLowerCase()) ?? [];
  return [name, port];
}

/** A name with no port stands for the usual ports, or with `anyPort` for all. */
export function matchesHost(pattern: string, host: string, anyPort = false): boolean {
  const [wanted, wantedPort] = splitHost(pattern);
  const [name, port] = splitHost(host);
  const isUsual = (value = '443') => value === '80' || value === '443';
  const portFits = port === wantedPort || (isUsual(port) && isUsual(wantedPort));
  return matchesName(wanted, name) && (portFits || (!wantedPort && (anyPort || wanted === '*')));
}

/** The text between a command pattern's wildcards. Quotes make spaces and stars literal. */
function piecesOf(pattern: string): string[] {
  const pieces = [''];
  for (const [token] of pattern.trim().matchAll(/'[^']*'|"[^"]*"|\s+|./gs)) {
    if (token === '*') pieces.push('');
    else if (/^\s/.test(token)) pieces[pieces.length - 1] += WORD_BREAK;
    else pieces[pieces.length - 1] += token.length > 1 ? token.slice(1, -1) : token;
  }
  return pieces;
}

const spaced = (line: string): string =>
  line
    .replace(/[|&;<>()]+/g, ' $& ')
    .replace(/\s+/g, ' ')
    .trim();

/** A pattern such as `curl * | sh` or `* --force` names no one program, so it is about a line's text. */
export const isAboutLine = (pattern: string): boolean => /^\*.|[|&;<>]/s.test(pattern);

export const matchesLine = (pattern: string, line: string): boolean =>
  matchesName(`* ${spaced(pattern).replace(/ \*$/, '')} *`, ` ${spaced(line)} `);

/** A command with unknown further words matches if any continuation of it would. */
export function matchesCommand(pattern: string, { words, open }: SimpleCommand): boolean {
  const pieces = piecesOf(pattern);
  const text = words.join(WORD_BREAK);
  if (matchesPieces(pieces, text) || (pattern.endsWith(' *') && matchesPieces(pieces, text + WORD_BREAK))) return true;
  if (!open) return false;
  const [first = ''] = pieces;
  const reachesWildcard = pieces.length > 1 && text.startsWith(first);
  return words.length === 0 || first.startsWith(text + WORD_BREAK) || reachesWildcard;
}
