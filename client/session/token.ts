// Storage is per origin, port included. A cookie would also go to every other local server.
const TOKEN = 'muster.token';
const WORKSPACE = 'muster.workspace';

export const savedToken = (): string => localStorage.getItem(TOKEN) ?? '';
export const saveToken = (token: string): void => localStorage.setItem(TOKEN, token);

/** The workspace that this tab's link named, if any. */
export const linkedWorkspace = (): string | undefined => sessionStorage.getItem(WORKSPACE) || undefined;

/** Keeps what the printed link carries and clears it from the address bar. False if this is no such link. */
export function takeLink(hash = location.hash): boolean {
  const link = new URLSearchParams(hash.slice(1));
  const token = link.get('token');
  if (!token) return false;
  saveToken(token);
  sessionStorage.setItem(WORKSPACE, link.get('workspace') ?? '');
  history.replaceState(null, '', location.pathname);
  return true;
}
