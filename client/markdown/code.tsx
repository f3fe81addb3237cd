import { type ComponentType, lazy, memo, Suspense, useDeferredValue } from 'react';
import { CopyButton } from '../ui/copy-button.tsx';

// Code that cannot be coloured, as when the page is offline, is still worth reading.
const Highlighted = lazy<ComponentType<Required<Props>>>(() =>
  import('./highlighted.tsx').catch(() => ({ default: ({ text }: Props) => text })),
);

/** Longer code stays plain, because colouring it would hold up the page. */
const LONGEST_HIGHLIGHTED = 30_000;

interface Props {
  text: string;
  /** A language's name, or a file's extension. */
  language?: string;
}

/** Code, plain until the highlighter has loaded. */
export const Code = memo(({ text, language }: Props) => {
  const settled = useDeferredValue(text);
  if (!language || text.length > LONGEST_HIGHLIGHTED) return text;
  return (
    <Suspense fallback={text}>
      <Highlighted text={settled} language={language} />
    </Suspense>
  );
});

export const CodeBlock = memo((props: Props) => (
  <div className="code-block group/code relative">
    <pre className="code">
      <Code {...props} />
    </pre>
    <CopyButton
      label="Copy code"
      text={props.text}
      className="absolute top-1 right-1 bg-panel opacity-0 group-hover/code:opacity-100 focus-visible:opacity-100"
    />
  </div>
));
