import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

const TONES = {
  good: 'border-good/30 bg-good/6 [&>svg]:text-good',
  warn: 'border-warn/30 bg-warn/6 [&>svg]:text-warn',
  bad: 'border-bad/30 bg-bad/6 [&>svg]:text-bad',
};

export function Banner(props: { icon: LucideIcon; tone: keyof typeof TONES; children: ReactNode }) {
  return (
    <div
      role={props.tone === 'bad' ? 'alert' : 'status'}
      className={`flex gap-2.5 rounded-lg border px-3 py-2.5 text-sm ${TONES[props.tone]}`}
    >
      <props.icon className="mt-px" />
      <div className="min-w-0 flex-1">{props.children}</div>
    </div>
  );
}
