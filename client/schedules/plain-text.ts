import MarkdownIt, { type Token } from 'markdown-it';

const parser = new MarkdownIt({ html: false });

/** The words of a Markdown text on one line, without its marks. A dot parts its paragraphs, items and cells. */
export const plainText = (markdown: string): string =>
  parser.parse(markdown, {}).map(wordsOf).filter(Boolean).join(' · ');

function wordsOf({ type, children, content }: Token): string {
  if (children) return children.map(wordsOf).join('');
  return type.endsWith('break') ? ' ' : content;
}
