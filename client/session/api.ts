import { Refusal } from '../../shared/refusal.ts';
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
  const { error } = await response.json();
  throw new Refusal(error.code, error.message);
}

export const readApi = async <Body>(...request: Parameters<typeof callApi>): Promise<Body> =>
  (await callApi(...request)).json();

/** A file of a conversation's workspace. */
export const fetchFile = async (conversation: string, path: string): Promise<Blob> =>
  (await callApi(`conversations/${conversation}/file?${new URLSearchParams({ path })}`)).blob();

/** A plain link could not carry the token. */
export async function download(route: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await callApi(route)).blob());
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
