import MarkdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { FileImage, FileLink, WithFileLinks } from '../preview/file-link.tsx';
import { mentionIn, mentionInLink } from '../preview/mentions.ts';
import { CodeBlock } from './code.tsx';

const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i;
/** Any other address with a host or a scheme but `file:`. In `main.ts:12`, the colon starts a line's number. */
const OTHER_ADDRESS = /^(\/\/|(?!file:)[a-z][\w+.-]*:(?!\d))/i;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: 40 });
// A file name such as README.md is not an address.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => WEB_ADDRESS.test(url) || !OTHER_ADDRESS.test(url);

/** Emphasis can nest without limit, and a page cannot. */
const MAX_DEPTH = 50;

interface Source {
  /** The workspace file that the text is, if it is one. */
  file?: string;
  /** The text is a web page, whose paths are not the workspace's. */
  outside?: boolean;
}

/** Model output. Tokens become React elements, so no string is ever read as HTML, and an image from the web is only a link. */
export const Markdown = memo(({ text, ...source }: { text: string } & Source) => (
  <div className={source.file ? 'markdown document' : 'markdown'}>{render(parser.parse(text, {}), source)}</div>
));

function render(tokens: Token[], source: Source): ReactNode {
  const open: { token?: Token; children: ReactNode[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const siblings = open.at(-1)?.children ?? [];
    const isInLink = open.slice(0, MAX_DEPTH).some((outer) => outer.token?.type === 'link_open');
    if (!closed?.token) siblings.push(leaf(token, source, isInLink));
    else if (open.length > MAX_DEPTH)
      siblings.push(closed.children.filter((child) => typeof child === 'string').join(''));
    else siblings.push(branch(closed.token, keyed(closed.children), source));
  }
  return keyed(open[0]?.children ?? []);
}

const keyed = (children: ReactNode[]): ReactNode =>
  children.map((child, key) => createElement(Fragment, { key }, child));

function branch(token: Token, children: ReactNode, source: Source): ReactNode {
  if (token.hidden) return children;
  switch (token.type) {
    case 'link_open':
      return (
        <Link href={String(token.attrGet('href') ?? '')} {...source}>
          {children}
        </Link>
      );
    // A message's headings stay at the size of the text, so that it cannot pose as part of the page.
    case 'heading_open':
      return <p className={`heading ${token.tag}`}>{children}</p>;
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

function leaf(token: Token, source: Source, isInLink: boolean): ReactNode {
  const { content } = token;
  const linksFiles = !source.outside && !isInLink;
  switch (token.type) {
    case 'inline':
      return render(token.children ?? [], source);
    case 'text':
      return linksFiles ? <WithFileLinks text={content} /> : content;
    case 'code_inline':
      return (
        <code>
          {linksFiles ? (
            <FileLink mention={mentionIn(content)} otherwise={<WithFileLinks text={content} />}>
              {content}
            </FileLink>
          ) : (
            content
          )}
        </code>
      );
    case 'fence':
    case 'code_block':
      return <CodeBlock text={token.content} language={token.info.trim().split(/\s/)[0]} />;
    case 'image': {
      const href = String(token.attrGet('src') ?? '');
      const isFile = !source.outside && !WEB_ADDRESS.test(href);
      const image = isFile ? (
        <FileImage mention={mentionInLink(href, source.file)} alt={content} />
      ) : (
        `Image: ${content || href}`
      );
      return isInLink ? (
        image
      ) : (
        <Link href={href} {...source}>
          {image}
        </Link>
      );
    }
    // A file's lines are wrapped for an editor, and a message's are meant.
    case 'softbreak':
      return source.file ? ' ' : <br />;
    case 'hardbreak':
    case 'hr':
      return createElement(token.tag);
    default:
      return token.content;
  }
}

function Link({ href, file, outside, children }: Source & { href: string; children: ReactNode }) {
  if (!WEB_ADDRESS.test(href))
    return outside ? children : <FileLink mention={mentionInLink(href, file)}>{children}</FileLink>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
