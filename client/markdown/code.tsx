import { Check, Copy } from 'lucide-react';
import { lazy, memo, Suspense, useDeferredValue, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';

const Highlighted = lazy(() => import('./highlighted.tsx'));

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

export function CopyButton({ label, text, className }: { label: string; text: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  // Browsers offer the clipboard only to localhost and HTTPS.
  if (!navigator.clipboard) return null;
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={label}
      className={`[&_svg]:size-3.5 ${className}`}
      onClick={() => attempt(navigator.clipboard.writeText(text).then(() => setCopied(true)))}
      onBlur={() => setCopied(false)}
    />
  );
}
