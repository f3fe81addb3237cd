import type { OfferedModels } from '../../../shared/api/models.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { Endpoint } from '../endpoint.ts';
import { ADAPTERS } from '../model.ts';
import { garbled, unreachable } from '../transport/errors.ts';
import { providerError } from '../transport/provider-error.ts';
import { PRESETS } from './presets.ts';

const TIME_LIMIT_SECONDS = 15;
const BODY_LIMIT = 16 * 1024 * 1024;
/** As LM Studio, Anthropic, OpenRouter with Kimi and Ollama, Groq, Mistral, vLLM and llama.cpp call it. */
const WINDOW_FIELDS = [
  'loaded_context_length',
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
    const names = (await fetchList(endpoint, '/models', signal)).map(({ id }) => id.replace(/^models\/(?=gem)/, ''));
    return { ok: true, models: [...new Set(names)].sort() };
  } catch (error) {
    const late = `The provider did not list its models in ${TIME_LIMIT_SECONDS} s.`;
    return { ok: false, message: signal.aborted ? late : messageOf(error) };
  }
}

/** The context window that a provider's list gives the endpoint's model, if it can be had. */
export async function statedWindow(endpoint: Endpoint): Promise<number | undefined> {
  const { provider, model } = endpoint;
  const path = provider && PRESETS[provider].windowsAt;
  if (!path) return undefined;
  const list = await fetchList(endpoint, path, timeoutSignal(TIME_LIMIT_SECONDS * 1000)).catch(() => []);
  // Anthropic adds a date to an alias, Ollama adds a tag, and llama.cpp serves its one model under any name.
  const listed =
    list.find(({ id }) => id === model || id.replace(/(-\d{8}|:latest)$/, '') === model) ??
    (provider === 'llamacpp' && list.length === 1 ? list[0] : undefined);
  const fields: Record<string, unknown> = { ...listed, ...(listed?.meta as object) };
  return WINDOW_FIELDS.map((name) => Number(fields[name])).find((tokens) => Number.isSafeInteger(tokens) && tokens > 0);
}

async function fetchList(endpoint: Endpoint, path: string, signal: AbortSignal): Promise<Listed[]> {
  const { api } = endpoint.quirks;
  const { adapter } = await ADAPTERS[api]();
  const send = adapter.sender(endpoint, api === 'messages' ? `${path}?limit=1000` : path);
  const response = await send(undefined, signal).catch((error) => Promise.reject(unreachable(endpoint, error)));
  let body = '';
  for await (const text of response.setEncoding('utf8')) {
    body += text;
    if (body.length > BODY_LIMIT) throw garbled(endpoint, 'a list of over 16 MB');
  }
  const { statusCode: status, headers } = response;
  if (status !== 200) throw providerError(endpoint, { status, headers, body });
  const sent = tryParseJson(body);
  // Ollama's own list has `models`, each with a `name`.
  const field = isObject(sent) && ['data', 'models'].find((name) => name in sent);
  const list = field ? (sent[field] ?? []) : sent;
  if (!Array.isArray(list)) throw garbled(endpoint, body);
  return list.map((model) => ({ id: model?.name, ...model })).filter(({ id }) => typeof id === 'string');
}
