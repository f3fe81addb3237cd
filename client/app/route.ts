import { useSyncExternalStore } from 'react';

/** `#/c/ID` is a conversation, and `#/c/ID/SEQ` a place in it. Anything else is the start page. */
export function useRoute(): { conversation?: string; seq?: number } {
  const [, conversation, seq] = useSyncExternalStore(onHashChange, () => location.hash).match(ROUTE) ?? [];
  return { conversation, seq: seq ? Number(seq) : undefined };
}

const ROUTE = /^#\/c\/([^/]+)(?:\/(\d+))?$/;

export const linkTo = (conversation?: string, seq?: number): string =>
  conversation ? `#/c/${conversation}${seq ? `/${seq}` : ''}` : '#/';

export const goTo = (conversation?: string, seq?: number): void => location.assign(linkTo(conversation, seq));

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
