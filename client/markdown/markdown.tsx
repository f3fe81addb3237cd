import MarkdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { CodeBlock } from './code.tsx';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: 40 });
// A file name such as README.md is not an address.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

/** Emphasis can nest without limit, and a page cannot. */
const MAX_DEPTH = 50;

/** Model output. Tokens become React elements, so no string is ever read as HTML, and an image is only a link. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className="markdown">{render(parser.parse(text, {}))}</div>
));

function render(tokens: Token[]): ReactNode {
  const open: { token?: Token; children: ReactNode[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const siblings = open.at(-1)?.children ?? [];
    if (!closed?.token) siblings.push(leaf(token));
    else if (open.length > MAX_DEPTH)
      siblings.push(closed.children.filter((child) => typeof child === 'string').join(''));
    else siblings.push(branch(closed.token, keyed(closed.children)));
  }
  return keyed(open[0]?.children ?? []);
}

const keyed = (children: ReactNode[]): ReactNode =>
  children.map((child, key) => createElement(Fragment, { key }, child));

function branch(token: Token, children: ReactNode): ReactNode {
  if (token.hidden) return children;
  switch (token.type) {
    case 'link_open':
      return <Link href={token.attrGet('href')}>{children}</Link>;
    // Headings stay at the size of the text, so that no message can pose as part of the page.
    case 'heading_open':
      return <p className="heading">{children}</p>;
    case 'ordered_list_open':
      return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
    case 'table_open':
      return (
        <div className="table-frame">
          <table>{children}</table>
        </div>
      );
    default:
      return createElement(token.tag, null, children);
  }
}

function leaf(token: Token): ReactNode {
  switch (token.type) {
    case 'inline':
      return render(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <CodeBlock text={token.content} language={token.info.trim().split(/\s/)[0]} />;
    case 'image':
      return <Link href={token.attrGet('src')}>Image: {token.content || token.attrGet('src')}</Link>;
    case 'softbreak':
    case 'hardbreak':
    case 'hr':
      return createElement(token.tag);
    default:
      return token.content;
  }
}

function Link({ href, children }: { href: unknown; children: ReactNode }) {
  // `[text]()` has no address, and so is never validated.
  if (!href) return children;
  return (
    <a href={String(href)} title={String(href)} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
