import type { OfferedModels } from '../../../shared/api/models.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import { isObject } from '../../platform/settings/jsonc/read.ts';
import type { Endpoint } from '../endpoint.ts';
import { ADAPTERS } from '../model.ts';
import { garbled, unreachable } from '../transport/errors.ts';
import { providerError } from '../transport/provider-error.ts';

const TIME_LIMIT_SECONDS = 15;
const BODY_LIMIT = 16 * 1024 * 1024;

/** Asks a provider for the names of its models. */
export async function listModels(endpoint: Endpoint): Promise<OfferedModels> {
  const signal = timeoutSignal(TIME_LIMIT_SECONDS * 1000);
  try {
    const { api } = endpoint.quirks;
    const { adapter } = await ADAPTERS[api]();
    const send = adapter.sender(endpoint, api === 'messages' ? '/models?limit=1000' : '/models');
    const response = await send(undefined, signal).catch((error) => Promise.reject(unreachable(endpoint, error)));
    let body = '';
    for await (const text of response.setEncoding('utf8')) {
      body += text;
      if (body.length > BODY_LIMIT) throw garbled(endpoint, 'a list of over 16 MB');
    }
    const { statusCode: status, headers } = response;
    if (status !== 200) throw providerError(endpoint, { status, headers, body });
    const sent = tryParseJson(body);
    const list = isObject(sent) && 'data' in sent ? (sent.data ?? []) : sent;
    if (!Array.isArray(list)) throw garbled(endpoint, body);
    // Gemini lists `models/NAME`.
    const names = list.flatMap((model) =>
      typeof model?.id === 'string' ? model.id.replace(/^models\/(?=gem)/, '') : [],
    );
    return { ok: true, models: [...new Set(names)].sort() };
  } catch (error) {
    const late = `The provider did not list its models in ${TIME_LIMIT_SECONDS} s.`;
    return { ok: false, message: signal.aborted ? late : messageOf(error) };
  }
}
