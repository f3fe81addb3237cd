import { ChevronRight } from 'lucide-react';
import type { Listing } from '../../shared/api/conversations.ts';
import { linkTo } from '../app/route.ts';
import { StateMark } from './marks.tsx';
import { titleOf } from './title.ts';

/** Conversations as a card of links, each with a line about it. */
export function ConversationLinks({
  listings,
  about,
}: {
  listings: Listing[];
  about(listing: Listing): string | undefined;
}) {
  return (
    <ul className="divide-y overflow-clip rounded-xl border bg-raised text-sm">
      {listings.map((listing) => (
        <li key={listing.id}>
          <a href={linkTo(listing.id)} className="flex items-center gap-3 px-3.5 py-2.5 hover:bg-wash">
            <span className="min-w-0 flex-1">
              <span className="block truncate font-medium">{titleOf(listing)}</span>
              <span className="line-clamp-2 text-muted">{about(listing)}</span>
            </span>
            <StateMark listing={listing} />
            <ChevronRight className="text-muted" />
          </a>
        </li>
      ))}
    </ul>
  );
}
