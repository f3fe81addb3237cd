import { common, createLowlight } from 'lowlight';
import { memo, type ReactNode } from 'react';

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** The highlighter gives a tree, so here too no string is read as HTML. */
const render = (node: Node, key: number): ReactNode =>
  node.type === 'element' ? (
    <span key={key} className={(node.properties.className as string[]).join(' ')}>
      {node.children.map(render)}
    </span>
  ) : (
    node.type === 'text' && node.value
  );

export interface Token {
  text: string;
  className?: string;
}

/** For a view that draws each line by itself. Undefined for an unknown language. */
export function tokensByLine(text: string, language: string): Token[][] | undefined {
  if (!lowlight.registered(language)) return undefined;
  const lines: Token[][] = [[]];
  function add(node: Node, className?: string): void {
    if (node.type === 'element')
      for (const child of node.children) add(child, (node.properties.className as string[]).join(' '));
    if (node.type !== 'text') return;
    for (const [place, part] of node.value.split('\n').entries()) {
      if (place > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, className });
    }
  }
  for (const node of lowlight.highlight(language, text).children) add(node);
  return lines;
}

export default memo(({ text, language }: { text: string; language: string }) =>
  lowlight.registered(language) ? lowlight.highlight(language, text).children.map(render) : text,
);
