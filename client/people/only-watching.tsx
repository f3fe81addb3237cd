import { Eye } from 'lucide-react';
import { youAreAtLeast } from './you.ts';

/** Stands where the composer would, for someone who may not write. */
export const OnlyWatching = ({ why }: { why: string }) => (
  <div className="column shrink-0 pb-3 sm:pb-4">
    <p className="flex justify-center gap-2 rounded-xl bg-wash px-3 py-2.5 text-sm text-muted">
      <Eye className="mt-px" />{' '}
      <span className="min-w-0">
        {youAreAtLeast('operator') ? `You are watching. ${why}` : 'You are watching as a viewer.'}
      </span>
    </p>
  </div>
);
