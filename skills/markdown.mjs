// What the Word and slide scripts share: their command line, and Markdown as a flat list of blocks.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { imageSize } from 'image-size';
import { marked } from 'marked';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', nbsp: '\u00a0' };
const STYLES = { strong: { bold: true }, em: { italic: true }, del: { strike: true }, codespan: { code: true } };

/** Inline tokens as `{ text, bold, italic, strike, code, link }`, `{ newline }` and `{ image, alt }`. */
const runsOf = (tokens, style = {}) =>
  tokens.flatMap(({ type, text = '', href, tokens: inner }) => {
    if (type === 'image') return { image: href, alt: text };
    if (type === 'br' || (type === 'html' && /^<br\s*\/?>$/i.test(text))) return { newline: true };
    if (type === 'html' && text.startsWith('<!--')) return [];
    const own = { ...style, ...STYLES[type], ...(type === 'link' && { link: href }) };
    if (inner) return runsOf(inner, own);
    const plain = own.code ? text : text.replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name) => ENTITIES[name]);
    return { ...own, text: plain.replaceAll('\n', ' ') };
  });

function textOnly(tokens) {
  const runs = runsOf(tokens);
  const image = runs.find((run) => run.image)?.image;
  if (image) throw new Error(`${image} is in a heading or a table. Give it a paragraph of its own.`);
  return runs;
}

export const plainText = (runs) => runs.map(({ text = ' ' }) => text).join('');

function imageAt({ image, alt }, folder) {
  if (/^(https?|data):/.test(image)) throw new Error(`Save ${image.slice(0, 100)} as a file, and link to that.`);
  const data = readFileSync(resolve(folder, image.replaceAll('%20', ' ')));
  const { type, width, height } = imageSize(data);
  if (!['png', 'jpg', 'gif'].includes(type)) throw new Error(`${image} must be a PNG, JPEG or GIF image.`);
  return { kind: 'image', data, type, width, height, alt };
}

/** Each column's share of the width: more for longer text, but never so little that short words break. */
function sharesOf(rows) {
  const wants = rows[0].map((_, column) =>
    rows.reduce((most, row) => Math.max(most, Math.min(plainText(row[column]).length, 32) + 6), 0),
  );
  const total = wants.reduce((sum, want) => sum + want);
  return wants.map((want) => want / total);
}

/** `within` holds the `level` of the list around them, if any, and whether they are in a `quote`. */
function blocksOf(tokens, folder, within = {}) {
  return tokens.flatMap((token) => {
    switch (token.type) {
      case 'heading':
        return { kind: 'heading', depth: token.depth, runs: textOnly(token.tokens) };
      case 'paragraph':
      case 'text': {
        const all = runsOf(token.tokens ?? [token]);
        const runs = all.filter((run) => !run.image);
        const images = all.filter((run) => run.image).map((run) => imageAt(run, folder));
        return plainText(runs).trim() ? [{ kind: 'text', runs, ...within }, ...images] : images;
      }
      case 'list': {
        const list = { ordered: token.ordered, start: token.start === '' ? 1 : token.start };
        const level = (within.level ?? -1) + 1;
        return token.items.flatMap((item) => {
          const [first, ...rest] = blocksOf(item.tokens, folder, { ...within, level });
          if (item.task) first?.runs?.unshift({ text: item.checked ? '☑ ' : '☐ ' });
          return first ? [{ ...first, list }, ...rest] : [];
        });
      }
      case 'blockquote':
        return blocksOf(token.tokens, folder, { ...within, quote: true });
      case 'table': {
        const rows = [token.header, ...token.rows].map((row) => row.map((cell) => textOnly(cell.tokens)));
        return { kind: 'table', rows, align: token.align.map((side) => side ?? 'left'), shares: sharesOf(rows) };
      }
      case 'code':
        return { kind: 'code', lines: token.text.split('\n') };
      case 'hr':
        return { kind: 'break' };
      case 'html': {
        const [, note, after] = /^\s*<!--(.*?)-->(.*)$/s.exec(token.text) ?? [];
        if (note === undefined) return { kind: 'text', runs: [{ text: token.text.trim() }], ...within };
        return [{ kind: 'note', text: note.trim() }, ...blocksOf(marked.lexer(after.trim()), folder, within)];
      }
      default:
        return [];
    }
  });
}

/** Runs a script: `make` turns the blocks of the first argument into the bytes of the second. */
export async function convert(extension, make) {
  const [input, output] = process.argv.slice(2);
  try {
    if (!output?.endsWith(extension)) throw new Error(`Give two paths: INPUT.md outputs/NAME${extension}`);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(input));
    // XML cannot hold most control characters, and Office refuses a file that has one.
    const blocks = blocksOf(marked.lexer(text.replace(/[^\P{Cc}\t\r\n]/gu, '')), dirname(input));
    if (blocks.length === 0) throw new Error(`${input} is empty.`);
    const bytes = await make(blocks);
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, bytes);
    console.log(`Wrote ${output}`);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
