import { Bell, ChevronRight, Inbox } from 'lucide-react';
import { useState } from 'react';
import type { Listing } from '../../shared/api/conversations.ts';
import { preferences } from '../app/preferences.ts';
import { goToPage, linkTo } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { Requests } from '../attention/attention.tsx';
import { ConversationLinks } from '../conversations/conversation-links.tsx';
import { titleOf } from '../conversations/title.ts';
import { isInYourCare, retold } from '../people/you.ts';
import { session } from '../session/session.ts';
import { Naming } from '../team/naming.tsx';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { ErrorText } from '../ui/field.tsx';
import { folderName } from '../ui/format.ts';
import { canNotify } from './alerts.ts';
import { useTeamState } from './use-team-state.ts';

export function InboxPage() {
  const conversations = session.use('conversations').filter(isInYourCare);
  const listed = session.use('listed');
  const notifying = preferences.use('notifications');
  const waiting = useArrivalOrder(conversations.filter(({ needs }) => needs > 0));
  const paused = conversations.filter(({ state, needs }) => state === 'paused' && needs === 0);
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar>
        <h1 className="flex-1 text-sm font-medium">Inbox</h1>
        {!notifying && canNotify() && (
          <Button look="quiet" small onClick={() => goToPage('settings', 'appearance')}>
            <Bell /> Notify me
          </Button>
        )}
      </TopBar>
      {/* It takes the focus when a card that had it closes, so that Tab goes on to the next. */}
      <div tabIndex={-1} className="flex-1 overflow-y-auto outline-none">
        <div className="column space-y-8 py-6">
          {!listed && <Loading />}
          {listed && waiting.length === 0 && (
            <Empty icon={Inbox} title="Nothing waits for you">
              Approvals and questions from every conversation arrive here, and you can answer them in place.
            </Empty>
          )}
          {waiting.map((listing) => (
            <Waiting key={listing.id} listing={listing} />
          ))}
          {paused.length > 0 && <Paused listings={paused} />}
        </div>
      </div>
    </main>
  );
}

/** Conversations are listed by their latest activity, which here would move a button from under the pointer. */
function useArrivalOrder(listings: Listing[]): Listing[] {
  const [places] = useState(() => new Map<string, number>());
  for (const { id } of listings) if (!places.has(id)) places.set(id, places.size);
  return listings.toSorted((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
}

function Waiting({ listing }: { listing: Listing }) {
  const { state, error } = useTeamState(listing.id);
  return (
    <section aria-label={titleOf(listing)} className="space-y-2">
      <h2 className="flex items-center gap-3 text-sm">
        <a href={linkTo(listing.id)} className="flex min-w-0 items-center gap-1 rounded font-medium hover:underline">
          <span className="truncate">{titleOf(listing)}</span> <ChevronRight className="size-3.5 text-muted" />
        </a>
        <span title={listing.workspace} className="ml-auto max-w-1/3 shrink-0 truncate text-xs text-muted">
          {folderName(listing.workspace)}
        </span>
      </h2>
      <ErrorText>{error}</ErrorText>
      {state ? (
        <Naming state={state}>
          <Requests conversation={listing.id} state={state} />
        </Naming>
      ) : (
        !error && <Loading />
      )}
    </section>
  );
}

function Paused({ listings }: { listings: Listing[] }) {
  return (
    <section>
      <h2 className="mb-2 text-sm font-medium text-muted">Paused</h2>
      <ConversationLinks listings={listings} about={(listing) => retold(listing.reason ?? '', listing)} />
    </section>
  );
}
