// A conversation that cannot be loaded can record no event, so only its listing can say what became of it.
import type { Listing } from './api.ts';

const CANNOT_LOAD = 'This conversation cannot be loaded';

export const whyNotLoaded = (cause: string): string =>
  `${CANNOT_LOAD}: ${cause.replace(/\.$/, '')}. Open it to try again, or export what it holds and delete it.`;

export const isSetAside = ({ reason }: Listing): boolean => Boolean(reason?.startsWith(CANNOT_LOAD));

/** It is listed as paused, so that no server takes it up again unasked. */
export const setAside = (listing: Listing, reason: string): Listing => ({
  ...listing,
  state: 'paused',
  reason,
  needs: 0,
});
