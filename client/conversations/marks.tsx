import { CircleDot, CirclePause, Share2 } from 'lucide-react';
import type { Listing } from '../../shared/api/conversations.ts';
import { isInYourCare, isYou, personName } from '../people/you.ts';
import { Spinner } from '../ui/marks.tsx';

const MARKS = {
  working: { label: 'Working', icon: <Spinner /> },
  needs_user: { label: 'Needs you', icon: <CircleDot className="size-3.5 text-warn" /> },
  needs_other: { label: 'Waits for a person', icon: <CircleDot className="size-3.5 text-muted" /> },
  paused: { label: 'Paused', icon: <CirclePause className="size-3.5 text-muted" /> },
};

export function StateMark({ listing }: { listing: Listing }) {
  const { state } = listing;
  if (state === 'idle') return null;
  const { label, icon } = MARKS[state === 'needs_user' && !isInYourCare(listing) ? 'needs_other' : state];
  return (
    <span role="img" aria-label={label} title={listing.reason ?? label}>
      {icon}
    </span>
  );
}

/** Says whose a conversation is, if not yours, and whether it is shared. */
export function SharedMark({ listing: { shared, creator } }: { listing: Listing }) {
  return (
    <>
      {!isYou(creator) && <span className="max-w-16 truncate text-xs text-muted">{personName(creator)}</span>}
      {shared && (
        <span role="img" aria-label="Shared" title="Shared">
          <Share2 className="size-3.5 text-muted" />
        </span>
      )}
    </>
  );
}
