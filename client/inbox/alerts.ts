import { useEffect, useRef } from 'react';
import type { Listing } from '../../shared/api/conversations.ts';
import { preferences } from '../app/preferences.ts';
import { linkTo, linkToRequest } from '../app/route.ts';
import { titleOf } from '../conversations/title.ts';
import { isInYourCare, retold } from '../people/you.ts';
import { session } from '../session/session.ts';

const needsOf = (listing: Listing): number => (isInYourCare(listing) ? listing.needs : 0);

/** How many approvals and questions wait, in all conversations. */
export const useNeeds = (): number => session.use('conversations').reduce((sum, listing) => sum + needsOf(listing), 0);

/** Browsers have notifications only on localhost and over HTTPS. */
export const canNotify = (): boolean => isSecureContext && 'Notification' in window;

/** Tells a user who is looking elsewhere that a team needs them, has stopped or has finished. */
export function useNotifications(): void {
  const conversations = session.use('conversations');
  const previous = useRef(conversations);
  useEffect(() => {
    const earlier = previous.current;
    previous.current = conversations;
    if (!preferences.get().notifications || !canNotify() || document.hasFocus()) return;
    const byId = new Map(earlier.map((listing) => [listing.id, listing]));
    for (const listing of conversations) {
      const before = byId.get(listing.id);
      if (before) announce(before, listing);
    }
  }, [conversations]);
}

function announce(before: Listing, now: Listing): void {
  const request = isInYourCare(now) && now.requests?.find((id) => !before.requests?.includes(id));
  if (request) notify(now, 'An approval or a question waits for you.', linkToRequest(now.id, request));
  else if (now.state === 'paused' && before.state !== 'paused') notify(now, `Paused. ${retold(now.reason ?? '', now)}`);
  else if (now.state === 'idle' && before.state === 'working') notify(now, 'The team has finished.');
}

function notify(listing: Listing, body: string, link = linkTo(listing.id)): void {
  // The tag makes one notification of those from several tabs.
  const tag = `${listing.id} ${listing.updatedAt}`;
  const notification = new Notification(titleOf(listing), { body, tag, icon: '/icon.svg' });
  notification.onclick = () => {
    focus();
    location.assign(link);
    notification.close();
  };
}
