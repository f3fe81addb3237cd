import type { OfferedModels } from '../../../shared/api/models.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { Endpoint } from '../endpoint.ts';
import { ADAPTERS } from '../model.ts';
import { garbled, unreachable } from '../transport/errors.ts';
import { providerError } from '../transport/provider-error.ts';

const TIME_LIMIT_SECONDS = 15;
const BODY_LIMIT = 16 * 1024 * 1024;
/** As Anthropic, OpenRouter and Kimi, Groq, Mistral, vLLM and llama.cpp call it. */
const WINDOW_FIELDS = [
  'max_input_tokens',
  'context_length',
  'context_window',
  'max_context_length',
  'max_model_len',
  'n_ctx',
];

interface Listed {
  id: string;
  [field: string]: unknown;
}

/** Asks a provider for the names of its models. */
export async function listModels(endpoint: Endpoint): Promise<OfferedModels> {
  const signal = timeoutSignal(TIME_LIMIT_SECONDS * 1000);
  try {
    // Gemini lists `models/NAME`.
    const names = (await fetchList(endpoint, signal)).map(({ id }) => id.replace(/^models\/(?=gem)/, ''));
    return { ok: true, models: [...new Set(names)].sort() };
  } catch (error) {
    const late = `The provider did not list its models in ${TIME_LIMIT_SECONDS} s.`;
    return { ok: false, message: signal.aborted ? late : messageOf(error) };
  }
}

/** The context window that a provider's list gives the endpoint's model, if it can be had. */
export async function statedWindow(endpoint: Endpoint): Promise<number | undefined> {
  const list = await fetchList(endpoint, timeoutSignal(TIME_LIMIT_SECONDS * 1000)).catch(() => []);
  // Anthropic lists an alias under its dated name, and llama.cpp serves its one model under any name.
  const listed =
    list.find(({ id }) => id === endpoint.model || id.replace(/-\d{8}$/, '') === endpoint.model) ??
    (endpoint.local && list.length === 1 ? list[0] : undefined);
  const fields: Record<string, unknown> = { ...listed, ...(listed?.meta as object) };
  return WINDOW_FIELDS.map((name) => Number(fields[name])).find((tokens) => Number.isSafeInteger(tokens) && tokens > 0);
}

async function fetchList(endpoint: Endpoint, signal: AbortSignal): Promise<Listed[]> {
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
  return list.filter((model) => typeof model?.id === 'string');
}
