import type { Provider } from '../../../shared/api/models.ts';
import { PRESETS } from './presets.ts';

/** What Azure's portal shows: the resource, a deployment's target URI, a Foundry project or its model inference. */
const AZURE_PORTAL = /^(\/openai(?!\/v1)(\/.*)?|\/api\/projects\/[^/]+|\/models(\/.*)?)?$/;
const PRIVATE_HOST = /^(localhost|\[::1\]|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|.+\.(local|internal))$/;

export const isPrivateHost = (baseUrl: string): boolean => PRIVATE_HOST.test(new URL(baseUrl).hostname);

/** The root of the API, given an address as people paste it from a provider's portal or a local server's log. */
export function apiRoot(provider: Provider | undefined, baseUrl: string): string {
  if (!provider) return baseUrl;
  const { baseUrl: usual, hosts, local } = PRESETS[provider];
  const url = new URL(baseUrl);
  const path = url.pathname.replace(/\/+$/, '');
  // A gateway in front of a hosted provider has paths of its own.
  const isOwnHost = local || hosts?.test(url.host);

  if (provider === 'azure' && (isOwnHost ? AZURE_PORTAL.test(path) : path === '' || path === '/openai')) {
    url.pathname = '/openai/v1';
    // This API refuses the versions of the older one.
    url.searchParams.delete('api-version');
  } else if (usual && isOwnHost && new URL(usual).pathname.startsWith(`${path}/`)) {
    url.pathname = new URL(usual).pathname;
  } else return baseUrl;
  return url.href;
}
