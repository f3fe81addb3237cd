import { linkTo } from '../app/route.ts';

// Storage is per origin, port included. A cookie would also go to every other local server.
const TOKEN = 'muster.token';
const WORKSPACE = 'muster.workspace';
/** Set once drafts with no name can no longer be taken for those of the token's holder. */
export const DRAFTS_ARE_NAMED = 'muster.drafts-are-named';

export const savedToken = (): string => localStorage.getItem(TOKEN) ?? '';

export function saveToken(token: string): void {
  if (token === savedToken()) return;
  // What this tab had chosen may be closed to another person.
  sessionStorage.clear();
  localStorage.setItem(DRAFTS_ARE_NAMED, 'true');
  localStorage.setItem(TOKEN, token);
}

/** All tabs have one token, so when another signs out or opens a new link, this one starts again. */
export function followToken({ key }: StorageEvent): void {
  if (key !== TOKEN && key !== null) return;
  sessionStorage.clear();
  location.reload();
}

/** The workspace that this tab's link named, if any. */
export const linkedWorkspace = (): string | undefined => sessionStorage.getItem(WORKSPACE) || undefined;

/** Keeps what the printed link carries and clears it from the address bar. False if this is no such link. */
export function takeLink(hash = location.hash): boolean {
  const link = new URLSearchParams(hash.slice(1));
  const token = link.get('token');
  if (!token) return false;
  saveToken(token);
  sessionStorage.setItem(WORKSPACE, link.get('workspace') ?? '');
  const conversation = link.get('conversation');
  history.replaceState(null, '', location.pathname + (conversation ? linkTo(encodeURIComponent(conversation)) : ''));
  return true;
}
