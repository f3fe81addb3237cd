import { OpenAI } from 'openai/client';
import type { Send } from '../adapter.ts';
import { type Endpoint, splitUrl } from '../endpoint.ts';
import { headersOf, senderOf } from './sender.ts';

class Client extends OpenAI {
  constructor({ baseUrl, apiKey }: Endpoint) {
    const { root, query } = splitUrl(baseUrl);
    super({
      baseURL: root,
      defaultQuery: query,
      apiKey: apiKey || 'none',
      maxRetries: 0,
      logLevel: 'off',
      // Left unset, these are read from the environment and sent to whatever server this is.
      adminAPIKey: null,
      organization: null,
      project: null,
    });
    // Assigned afterwards for the same reason: the constructor adds OPENAI_CUSTOM_HEADERS.
    this._options.defaultHeaders = headersOf(apiKey);
  }
}

export const openaiSender = (endpoint: Endpoint, path: string): Send =>
  senderOf(() => new Client(endpoint).buildRequest({ method: 'post', path }));
