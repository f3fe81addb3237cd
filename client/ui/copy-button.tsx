import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from './button.tsx';
import { attempt } from './failure.tsx';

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
