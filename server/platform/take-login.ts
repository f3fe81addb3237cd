import { unescape as percentDecoded } from 'node:querystring';

/** Moves a name and password from `url` to a header. Left there, `fetch` would refuse them and quote them in its error. */
export function takeLogin(url: URL): { authorization?: string } {
  if (!url.username && !url.password) return {};
  const login = percentDecoded(`${url.username}:${url.password}`);
  url.username = url.password = '';
  return { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
}
