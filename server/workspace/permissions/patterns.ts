// What the pattern of a rule means, for each kind of action.
import picomatch from 'picomatch';
import type { SimpleCommand } from './command-line.ts';

/** Separates words, since no word can hold it. */
const GAP = '\0';
const MAX_GLOBS = 1000;
const globs = new Map<string, (path: string) => boolean>();

/** Whether `text` is these pieces with anything between them. It never backtracks. */
function fits(pieces: string[], text: string): boolean {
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

export const matchesName = (pattern: string, name: string): boolean => fits(pattern.split('*'), name);

export const globOf = (path: string): string => path.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&');

/** A glob with no slash speaks of a name in any folder, and one that names a folder covers what is in it. */
export function matchesPath(pattern: string, path: string): boolean {
  let matches = globs.get(pattern);
  if (!matches) {
    if (globs.size >= MAX_GLOBS) globs.clear();
    const glob = (/\/./.test(pattern) ? pattern : `**/${pattern}`).replace(/\/$/, '');
    matches = picomatch([glob, `${glob}/**`], { dot: true, flags: 's' });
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
    else pieces[pieces.length - 1] += /^\s/.test(token) ? GAP : token.length > 1 ? token.slice(1, -1) : token;
  }
  return pieces;
}

/** An open command matches if any continuation of it would. */
export function matchesCommand(pattern: string, { words, open }: SimpleCommand): boolean {
  const pieces = piecesOf(pattern);
  const text = words.join(GAP);
  if (fits(pieces, text) || (pattern.endsWith(' *') && fits(pieces, text + GAP))) return true;
  const [first = ''] = pieces;
  return open && (words.length === 0 || first.startsWith(text + GAP) || (pieces.length > 1 && text.startsWith(first)));
}
