import { version } from '../../../package.json';

/** What every request says of itself. Null takes out a header that the provider's package would add. */
export const headersOf = (apiKey?: string): Record<string, string | null> => ({
  'content-type': 'application/json',
  'user-agent': `Muster/${version}`,
  ...(!apiKey && { authorization: null }),
});
