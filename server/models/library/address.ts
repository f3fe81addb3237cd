// Where a connection leads, and which key may go there.
import { ApiKey, BaseUrl, type Connection, PROVIDERS, type Provider } from '../../../shared/api/models.ts';
import { apiRoot, isPrivateHost } from './base-url.ts';
import { PRESETS } from './presets.ts';
import { type Environment, variableIn } from './variables.ts';

export interface Address {
  provider?: Provider;
  /** Empty if there is none, which is a `problem`. */
  baseUrl: string;
  apiKey?: string;
  local: boolean;
  /** Why no request can be made. */
  problem?: string;
}

export const sameOrigin = (a = '', b = ''): boolean =>
  URL.canParse(a) && URL.canParse(b) && new URL(a).origin === new URL(b).origin;

export const providerAt = (baseUrl = ''): Provider | undefined =>
  URL.canParse(baseUrl) ? PROVIDERS.find((id) => PRESETS[id].hosts?.test(new URL(baseUrl).host)) : undefined;

export function addressOf(connection: Connection, environment: Environment): Address {
  const named = connection.provider;
  const baseUrl = connection.baseUrl ?? (named && environment.baseUrlOf(named)) ?? '';
  // OPENAI_BASE_URL is how people point at any compatible server, so it does not mean that OpenAI is there.
  const provider = !named || (named === 'openai' && !connection.baseUrl) ? providerAt(baseUrl) : named;
  if (!BaseUrl.safeParse(baseUrl).success) {
    const variable = named ? `, or set ${PRESETS[named].prefix}_BASE_URL to one` : '';
    return {
      provider,
      baseUrl: '',
      local: false,
      problem: `It has no base URL that begins with http:// or https://. Give it one${variable}.`,
    };
  }

  const usual = [named, provider]
    .flatMap((id) => (id && sameOrigin(baseUrl, environment.baseUrlOf(id)) ? environment.keysOf(id) : []))
    .at(0);
  const variable = variableIn(connection.apiKey);
  const apiKey = (variable ? environment.get(variable) : (connection.apiKey ?? usual)) || undefined;
  const preset = providerAt(baseUrl) && provider && PRESETS[provider];
  let problem: string | undefined;
  if (variable && !apiKey) problem = `Its key is the variable ${variable}, which is not set.`;
  else if (!ApiKey.safeParse(apiKey ?? '').success)
    problem = 'Its key holds a character that no API key has. Copy it again.';
  else if (!apiKey && preset && !preset.local)
    problem = sameOrigin(baseUrl, environment.baseUrlOf(provider))
      ? `It has no API key. Set ${preset.prefix}_API_KEY, or add the model with its key to the library.`
      : `It has no API key, and ${preset.prefix}_API_KEY is not meant for this address. Give it a key in the library.`;
  const local = provider ? Boolean(PRESETS[provider].local) : isPrivateHost(baseUrl);
  return { provider, baseUrl: apiRoot(provider, baseUrl), apiKey, local, problem };
}
