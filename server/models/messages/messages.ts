import { BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk/client';
import type { Adapter } from '../adapter.ts';
import { type Endpoint, splitUrl } from '../endpoint.ts';
import { headersOf, senderOf } from '../transport/sender.ts';
import { refreshCache } from './refresh.ts';
import { messagesReader } from './reply.ts';
import { messagesEncoder } from './request.ts';

class Client extends BaseAnthropic {
  constructor({ baseUrl, apiKey }: Endpoint) {
    const { root, query } = splitUrl(baseUrl);
    // Given no key, the package would look for one in the environment and the home folder.
    super({ baseURL: root.replace(/\/v1$/, ''), defaultQuery: query, apiKey: apiKey || 'none', logLevel: 'off' });
    // Assigned afterwards, because the constructor adds ANTHROPIC_CUSTOM_HEADERS whatever server this is.
    const { _options: options } = this as unknown as { _options: ClientOptions };
    options.defaultHeaders = {
      ...headersOf(apiKey),
      // Gateways know this version and this header. The package's own version also refuses `temperature` for every model.
      'anthropic-version': '2023-06-01',
      'x-api-key': apiKey || null,
    };
  }
}

/** Anthropic's Messages API. */
export const adapter: Adapter = {
  path: '/messages',
  sender: (endpoint, path) => senderOf(() => new Client(endpoint).buildRequest({ method: 'post', path: `/v1${path}` })),
  encoder: messagesEncoder,
  reader: messagesReader,
  refresh: refreshCache,
};
