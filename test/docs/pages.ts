import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import MarkdownIt from 'markdown-it';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const docs = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));

/** Each page of the manual, with its fenced blocks, the targets of its links, and its headings as GitHub names them. */
export const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)].map((page) => {
  const tokens = new MarkdownIt().parse(readFileSync(join(ROOT, page), 'utf8'), {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === 'heading_open');
  return {
    page,
    blocks: tokens
      .filter(({ type }) => type === 'fence')
      .map(({ info, content, map }) => ({
        page,
        place: `${page}:${map[0] + 1}`,
        language: info.trim(),
        text: content,
      })),
    links: inline.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []),
    anchors: headings.map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    ),
  };
});
