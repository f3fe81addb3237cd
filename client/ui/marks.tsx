import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';

const TONES = {
  muted: 'bg-wash text-muted',
  accent: 'bg-accent/10 text-accent',
  good: 'bg-good/10 text-good',
  warn: 'bg-warn/10 text-warn',
  bad: 'bg-bad/10 text-bad',
};
export type Tone = keyof typeof TONES;

export function Tag({ tone = 'muted', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`shrink-0 rounded px-1.5 py-px text-xs font-medium ${TONES[tone]}`}>{children}</span>;
}

export const Spinner = () => <LoaderCircle className="size-3.5 text-muted motion-safe:animate-spin" />;
