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

export default memo(({ text, language }: { text: string; language: string }) =>
  lowlight.registered(language) ? lowlight.highlight(language, text).children.map(render) : text,
);
