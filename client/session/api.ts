import type { RoleList } from '../../shared/api/conversations.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { savedToken } from './token.ts';

/** Calls the HTTP API. A failure is thrown as a `Refusal` in the server's own words. */
export async function callApi(path: string, method = 'GET', body?: object): Promise<Response> {
  const headers = new Headers({ Authorization: `Bearer ${savedToken()}` });
  const json = body && !(body instanceof Blob);
  if (json) headers.set('Content-Type', 'application/json');
  const response = await fetch(`/api/${path}`, { method, headers, body: json ? JSON.stringify(body) : body }).catch(
    () => {
      throw new Refusal('disconnected', 'Muster cannot be reached.');
    },
  );
  if (response.ok) return response;
  // A proxy in between answers with a page of its own.
  const { error } = await response.json().catch(() => ({
    error: { code: 'disconnected', message: `Muster cannot be reached: the answer was HTTP ${response.status}.` },
  }));
  throw new Refusal(error.code, error.message, error.fields);
}

export const readApi = async <Body>(...request: Parameters<typeof callApi>): Promise<Body> =>
  (await callApi(...request)).json();

/** A route that is about one workspace. */
export const inWorkspace = (route: string, workspace: string): string =>
  `${route}?${new URLSearchParams({ workspace })}`;

/** The server refuses a folder that it cannot open, and gives the real path of any other. */
export const realWorkspace = async (path: string): Promise<string> =>
  (await readApi<RoleList>(inWorkspace('roles', path))).workspace;

/** A file of a conversation's workspace. */
export const fileRoute = (conversation: string, path: string): string =>
  `conversations/${conversation}/file?${new URLSearchParams({ path })}`;

/** A plain link could not carry the token. It gives the response's headers. */
export async function download(route: string, name: string): Promise<Headers> {
  const response = await callApi(route);
  // With the type of text, a browser would add `.txt` to a name such as Makefile.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response.headers;
}
