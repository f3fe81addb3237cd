// Markdown as rows of styled text.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import stringWidth from 'string-width';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { diffLines, dim, paint, safe } from './style.ts';
import { hang, wrap } from './wrap.ts';

const inline = (tokens: Token[]): string => (tokens as MarkedToken[]).map(inlineToken).join('');

function inlineToken(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return paint('bold', inline(token.tokens));
    case 'em':
      return paint('italic', inline(token.tokens));
    case 'del':
      return paint('strikethrough', inline(token.tokens));
    case 'codespan':
      return paint('cyan', safe(token.text));
    case 'link':
    case 'image':
      // The address is always shown, so that a link cannot pass for another.
      return token.text === token.href ? safe(token.href) : `${inline(token.tokens)} ${dim(`(${safe(token.href)})`)}`;
    case 'br':
      return '\n';
    case 'text':
      return token.tokens ? inline(token.tokens) : safe(token.text);
    case 'escape':
      return safe(token.text);
    default:
      return safe(token.raw);
  }
}

const wrapped = (text: string, width: number): string[] => text.split('\n').flatMap((line) => wrap(line, width));

function listRows({ items, ordered, start }: Tokens.List, width: number): string[] {
  return items.flatMap(({ tokens, task, checked }, index) => {
    const bullet = `${ordered ? `${Number(start) + index}.` : '-'} ${task ? `[${checked ? 'x' : ' '}] ` : ''}`;
    const rows = tokens.flatMap((token) => blockRows(token, width - bullet.length));
    return hang(bullet, rows.length > 0 ? rows : ['']);
  });
}

/** A table that is too wide becomes a list of its records. */
function tableRows(table: Tokens.Table, width: number): string[] {
  const header = table.header.map(({ tokens }) => paint('bold', inline(tokens)));
  const records = table.rows.map((cells) => cells.map(({ tokens }) => inline(tokens)));
  const widths = header.map((title, column) =>
    records.reduce((most, cells) => Math.max(most, stringWidth(cells[column] ?? '')), stringWidth(title)),
  );
  const padded = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  const rule = widths.map((length) => '─'.repeat(length));
  if (rule.join('  ').length <= width)
    return [header, rule.map(dim), ...records].map((cells) => cells.map(padded).join('  ').trimEnd());
  const fields = (cells: string[]): string[] =>
    cells.flatMap((cell, column) => wrapped(`${header[column]}: ${cell}`, width - 2));
  return records.flatMap((cells) => hang('- ', fields(cells)));
}

function blockRows(given: Token, width: number): string[] {
  const token = given as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return [];
    case 'heading':
      return wrapped(paint(['bold', 'underline'], inline(token.tokens)), width);
    case 'paragraph':
      return wrapped(inline(token.tokens), width);
    case 'code':
      // The terminal wraps code, so that it is copied with no added line breaks.
      return token.lang === 'diff' ? diffLines(token.text) : paint('cyan', safe(token.text)).split('\n');
    case 'blockquote':
      return rowsOf(token.tokens, width - 2).map((row) => `${dim('│')} ${row}`);
    case 'list':
      return listRows(token, width);
    case 'table':
      return tableRows(token, width);
    case 'hr':
      return [dim('───')];
    default:
      return wrapped(inlineToken(token).trimEnd(), width);
  }
}

function rowsOf(tokens: Token[], width: number): string[] {
  const blocks = tokens.map((token) => blockRows(token, width)).filter((rows) => rows.length > 0);
  return blocks.flatMap((rows, index) => (index === 0 ? rows : ['', ...rows]));
}

/** Marked takes time or stack without end on some long texts, such as thousands of nested quotes. */
const LONGEST_PARSED = 50_000;

export function markdownRows(text: string, width: number): string[] {
  const parsed = text.length <= LONGEST_PARSED && unlessFails(() => rowsOf(Lexer.lex(text), width));
  return parsed || wrapped(safe(text), width);
}
