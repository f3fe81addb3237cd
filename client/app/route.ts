import { useSyncExternalStore } from 'react';

/** `#/c/ID` is a conversation. After it, `/SEQ` is the row at an event, and `/request/ID` an approval or a question. */
const CONVERSATION = /^#\/c\/([^/]+)(?:\/(\d+)|\/request\/([^/]+))?$/;
/** `#/PAGE` or `#/PAGE/SECTION`, such as `#/inbox` and `#/settings/models`. */
const PAGE = /^#\/([a-z]+)(?:\/([\w-]+))?$/;

/** With neither a conversation nor a page, this is the start page. */
export function useRoute(): { conversation?: string; seq?: number; request?: string; page?: string; section?: string } {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const [, conversation, seq, request] = hash.match(CONVERSATION) ?? [];
  if (conversation) return { conversation, seq: seq ? Number(seq) : undefined, request };
  const [, page, section] = hash.match(PAGE) ?? [];
  return { page, section };
}

export const linkTo = (conversation?: string, seq?: number): string =>
  conversation ? `#/c/${conversation}${seq ? `/${seq}` : ''}` : '#/';

export const linkToRequest = (conversation: string, request: string): string =>
  `${linkTo(conversation)}/request/${encodeURIComponent(request)}`;

export const linkToPage = (page: string, section?: string): string => `#/${page}${section ? `/${section}` : ''}`;

export const goTo = (conversation?: string, seq?: number): void => location.assign(linkTo(conversation, seq));

export const goToPage = (page: string, section?: string): void => location.assign(linkToPage(page, section));

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
