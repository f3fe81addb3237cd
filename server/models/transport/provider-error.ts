// Providers agree on neither the status nor the shape of an error, so its whole text is searched for known phrases.

import type { IncomingHttpHeaders } from 'node:http';
import { isObject } from '../../../shared/util/is-object.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { ModelError } from '../../team/ports.ts';
import type { Endpoint } from '../endpoint.ts';
import { type Diagnosis, failure, TRY_AGAIN } from './errors.ts';
import { retryAfterMs } from './retry-after.ts';

const COMPLAINT_LENGTH = 2000;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

const OVERFLOW = anyOf(
  'context_length_exceeded',
  'context_window_exceeded',
  'exceeds the context window',
  'exceed context limit',
  'maximum context length',
  'prompt (is )?too long',
  'request_too_large',
  'input token count.{0,80}exceeds the maximum',
  'range of input length should be',
  'exceeded model token limit',
  'prompt exceeds max length',
  'more than max tokens allowed',
  'reduce the length of the messages',
  'greater than the context length',
  'exceeds the available context size',
);
const NO_CREDIT = anyOf(
  'insufficient_quota',
  'exceeded_current_quota_error',
  '"code":\\s*"?(1113|1304|1308|1309|1310|1311)\\b',
  'credit balance',
  'billing_error',
  'spend_limit_reached',
  'arrearage',
  'usage_limit_reached',
  'quotaId\\W+\\w*PerDay',
  // Gemini, for a model that the account's tier does not include.
  'limit: 0\\b',
  'free-models-per-day',
);
const RATE_LIMIT =
  /"code":\s*"?13(02|03|05|12)\b|rate_limit|RateLimitReached|too_many_requests|slow_down|[Tt]hrottlingException/;
const OVERLOADED = /overloaded|at capacity|no_capacity/i;
/** One request is more than a whole minute's allowance, so no wait would help. */
const OVER_ALLOWANCE = /request too large for/i;
const FILTERED = /content_filter|content_policy|^sensitive$/;
const BAD_CALL = /tool_use_failed|malformed_function_call/i;

const temporary = (what: string): Diagnosis => ({ kind: 'temporary', what, advice: TRY_AGAIN });
const busy = (what: string): Diagnosis => ({
  ...temporary(what),
  advice: 'If that lasts, use fewer members or another model.',
  busy: true,
});
const fatal = (what: string, advice: string): Diagnosis => ({ kind: 'fatal', what, advice });

function diagnose(
  { provider, model }: Endpoint,
  status: number | undefined,
  body: string,
  mayRetry: boolean,
): Diagnosis {
  if (BAD_CALL.test(body)) return temporary('wrote a tool call that could not be read');
  // Qwen reports an ordinary rate limit as `insufficient_quota`.
  const onlyLimited = status === 429 && (provider === 'qwen' || /aliyun|alibabacloud/.test(body));
  const noCredit = status === 402 ? !mayRetry : NO_CREDIT.test(body) && !onlyLimited;
  if (noCredit)
    return {
      ...fatal('has no credit or quota left', 'Add some with the provider, or connect another model.'),
      noCredit,
    };
  if (status === 413 || OVER_ALLOWANCE.test(body) || (status !== 429 && OVERFLOW.test(body))) {
    const advice = 'If this recurs, set its true context window, or use a model with a larger one.';
    return { kind: 'overflow', what: 'found the request too long', advice };
  }
  if (FILTERED.test(body))
    return fatal('was stopped by the provider’s content filter', 'Reword the request, or switch to another model.');
  if (status === 401) return fatal('needs a valid API key', 'Check the key, and that it is for this provider.');
  if (status === 429 || status === 402 || RATE_LIMIT.test(body)) return busy('is limiting the rate of requests');
  if (status === 407) return fatal('is behind a proxy that wants a login', 'Put it in the proxy’s URL.');
  if (status === 403) return fatal('denied access', 'Check that the API key may use this model.');
  if (status === 404 || status === 405)
    return fatal('was not found', `Check the base URL, which usually ends in /v1${model && ', and the model’s name'}.`);
  const isTemporary = status ? status >= 500 || status === 408 || status === 409 : !body.includes('invalid_request');
  if (status === 503 || status === 529 || (isTemporary && OVERLOADED.test(body))) return busy('is overloaded');
  if (isTemporary) return temporary('failed');
  return fatal(
    'refused the request',
    'To find what it does not take, test it on the page or with muster check --live.',
  );
}

/** The error itself, out of the array (Gemini) and the `error` field (all but Mistral) that may be around it. */
function unwrap(value: unknown): unknown {
  if (Array.isArray(value)) return unwrap(value[0]);
  return isObject(value) && value.error ? unwrap(value.error) : value;
}

function quoteOf(error: unknown, body: string): string {
  if (typeof error === 'string') return error;
  if (!isObject(error)) return /^\s*</.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? 'a web page') : body;
  const message = error.message ?? error.detail ?? error;
  // OpenRouter's own message says only that the provider behind it failed.
  const parts = [message, isObject(error.metadata) && error.metadata.raw].filter(Boolean);
  return parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join(': ');
}

/** An error that a provider sent: with a status, or without one in the middle of a stream. */
export function providerError(
  endpoint: Endpoint,
  { status, headers = {}, body }: { status?: number; headers?: IncomingHttpHeaders; body: string },
): ModelError {
  if (status && status >= 300 && status < 400)
    return failure(endpoint, fatal('has moved', 'Change the base URL to match.'), headers.location);
  const sent = unwrap(tryParseJson(body));
  const code = isObject(sent) ? Number(sent.code) : 0;
  const wait = retryAfterMs(headers, body);
  const diagnosis = diagnose(
    endpoint,
    status ?? (code >= 400 && code < 600 ? code : undefined),
    body,
    wait !== undefined,
  );
  if (status) diagnosis.what += ` (HTTP ${status})`;
  const quote = quoteOf(sent, body);
  const error = failure(endpoint, diagnosis, quote);
  error.status = status;
  error.complaint = `${(isObject(sent) && sent.param) || ''} ${quote.slice(0, COMPLAINT_LENGTH)}`;
  if (error.kind === 'temporary') error.details.retryAfterMs = wait;
  return error;
}

/** A successful response that holds no events. Some gateways send their errors this way. */
export function notAStream(endpoint: Endpoint, body: string): ModelError {
  const sent = tryParseJson(body);
  if (isObject(sent) && sent.error) return providerError(endpoint, { body });
  const advice = 'Check that the base URL is that of the provider’s API, which usually ends in /v1.';
  return failure(endpoint, fatal('did not answer with a stream', advice), quoteOf(sent, body));
}
