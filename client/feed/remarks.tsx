import { Info } from 'lucide-react';
import type { Mail } from '../../shared/protocol/records.ts';
import { Clamp } from '../ui/clamp.tsx';

/** The server's own words beside a result, set apart from the member's. */
export function Remarks({ mail }: { mail: Mail[] }) {
  const remarks = mail.flatMap((sent) => sent.remarks ?? []);
  if (remarks.length === 0) return null;
  return (
    <div role="note" aria-label="From Muster" className="flex gap-1.5 py-0.5 text-sm text-muted">
      <Info className="mt-0.5 size-3.5" />
      <div className="min-w-0 whitespace-pre-wrap">
        <Clamp height={112}>{remarks.join('\n')}</Clamp>
      </div>
    </div>
  );
}
