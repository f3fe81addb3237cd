import { version } from '../../../package.json';
import type { Send } from '../adapter.ts';
import { post } from './http.ts';

/** What every request says of itself. Null takes out a header that the provider's package would add. */
export const headersOf = (apiKey?: string): Record<string, string | null> => ({
  'content-type': 'application/json',
  'user-agent': `Muster/${version}`,
  ...(!apiKey && { authorization: null }),
});

/**
 * A provider's package addresses and signs the request, once, since only the body changes. The packages do not send it:
 * they would encode the whole history each time, drop the details of some errors, and read those without a limit.
 */
export function senderOf(build: () => Promise<{ url: string; req: { headers: Headers } }>): Send {
  let built: Promise<{ url: string; headers: Record<string, string> }> | undefined;
  return async (body, signal) => {
    built ??= build().then(({ url, req }) => ({ url, headers: Object.fromEntries(req.headers) }));
    return post({ ...(await built), body, signal });
  };
}
