import type { IncomingMessage } from 'node:http';
import { OpenAI } from 'openai/client';
import type { Send } from '../adapter.ts';
import { type Endpoint, splitUrl } from '../endpoint.ts';
import { headersOf } from './headers.ts';
import { type Post, post } from './http.ts';

type Built = Awaited<ReturnType<OpenAI['buildRequest']>>;
/** A stand-in for a fetch response, which carries Node's own response stream or the connection's error. */
type Carrier = Response & { incoming: Promise<IncomingMessage> };

const noHeaders = new Headers();

/** A client for one path. Its requests differ only in their body, so the costly URL and headers are built once. */
class Client extends OpenAI {
  private built?: Promise<Built>;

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

  override async buildRequest(options: Parameters<OpenAI['buildRequest']>[0]): Promise<Built> {
    this.built ??= super.buildRequest({ method: options.method, path: options.path });
    const { req, url, timeout } = await this.built;
    const headers = req.headers;
    const request = { url, headers: Object.fromEntries(headers), body: options.body, signal: options.signal };
    return { url, timeout, req: { headers, request } as Built['req'] };
  }

  /**
   * Always succeeds, because the package drops the details of some errors and reads their bodies without a limit.
   * The caller watches for silence, so the package's own timer and signal are spared.
   */
  override async fetchWithTimeout(_url: unknown, init?: RequestInit): Promise<Response> {
    const incoming = post((init as { request: Post }).request);
    await incoming.catch(() => {});
    return { ok: true, status: 200, headers: noHeaders, incoming } as Carrier;
  }
}

/** Sends JSON that is already encoded to one of an endpoint's paths. */
export function openaiSender(endpoint: Endpoint, path: string): Send {
  const client = new Client(endpoint);
  return async (body, signal) => ((await client.post(path, { body, signal }).asResponse()) as Carrier).incoming;
}
