import { expect, test } from 'vitest';
import { delta, failureOf, finish, KEY, modelOf, modelsFor, open, sse, startProvider } from './provider.ts';

async function refusal(status, body, headers = {}) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  return failureOf((await startProvider((response) => response.writeHead(status, headers).end(text))).model);
}
const said = (fields = {}) => ({ error: { message: 'Their words', ...fields } });
const gemini = (quotaId) => [
  said({ message: 'Their words on quota and billing', details: [{ violations: [{ quotaId }] }, { retryDelay: '7s' }] }),
];

test.for([
  ['OpenAI credit', 429, said({ code: 'insufficient_quota' }), 'fatal', 'no credit'],
  ['Kimi credit', 429, said({ type: 'exceeded_current_quota_error' }), 'fatal', 'no credit'],
  ['GLM credit', 429, said({ code: '1113' }), 'fatal', 'no credit'],
  ['DeepSeek credit', 402, said(), 'fatal', 'no credit'],
  ['Anthropic credit', 400, said({ message: 'Their words: credit balance is too low' }), 'fatal', 'no credit'],
  ['Gemini daily quota', 429, gemini('GenerateRequestsPerDayPerProject'), 'fatal', 'no credit'],
  ['Qwen credit', 400, said({ code: 'Arrearage' }), 'fatal', 'no credit'],
  ['Qwen rate', 429, said({ code: 'insufficient_quota', see: 'help.aliyun.com' }), 'temporary', 'rate'],
  ['Gemini rate', 429, gemini('GenerateRequestsPerMinutePerProject'), 'temporary', 'rate'],
  ['GLM rate', 400, said({ code: '1302' }), 'temporary', 'rate'],
  ['Bedrock behind a gateway', 400, said({ type: 'ThrottlingException' }), 'temporary', 'rate'],
  ['GLM overload', 429, said({ code: '1305' }), 'temporary', 'rate'],
  ['OpenAI and Kimi rate', 429, said({ type: 'rate_limit_reached_error' }), 'temporary', 'rate'],
  ['DeepSeek and OpenRouter outage', 503, said(), 'temporary', 'HTTP 503'],
  [
    'Anthropic spend limit',
    429,
    said({ details: { error_code: 'enforced_spend_limit_reached' } }),
    'fatal',
    'no credit',
  ],
  ['GLM monthly quota', 429, said({ code: '1310' }), 'fatal', 'no credit'],
  [
    'Gemini model outside the tier',
    429,
    said({ message: 'Their words, limit: 0, model: pro. Retry in 4s' }),
    'fatal',
    'no credit',
  ],
  ['OpenRouter daily quota', 429, said({ message: 'Their words: free-models-per-day' }), 'fatal', 'no credit'],
  ['OpenAI allowance', 429, said({ message: 'Their words: Request too large for gpt' }), 'overflow', 'too long'],
  ['a refusal that quotes the request', 400, said({ input: 'an overloaded operator' }), 'fatal', 'refused'],
  ['Groq bad call', 400, said({ code: 'tool_use_failed' }), 'temporary', 'tool call'],
  ['Groq allowance', 413, said({ code: 'rate_limit_exceeded' }), 'overflow', 'too long'],
  ['overload', 529, said(), 'temporary', 'HTTP 529'],
  ['bad key', 401, said(), 'fatal', 'API key'],
  ['no access', 403, said(), 'fatal', 'denied'],
  ['unknown model', 404, { error: 'Their words' }, 'fatal', 'name'],
  ['content filter', 400, said({ code: 'content_filter' }), 'fatal', 'content filter'],
  ['Mistral, unwrapped', 422, { object: 'error', message: 'Their words' }, 'fatal', 'refused'],
  ['OpenRouter, nested', 400, said({ message: 'Error', metadata: { raw: 'Their words' } }), 'fatal', 'refused'],
  ['plain text', 500, 'Their words', 'temporary', 'failed'],
  ['HTML', 502, '<html><title>Their words</title><h1>Oh</h1></html>', 'temporary', 'HTTP 502'],
  ['a page with 200', 200, '<!doctype html><title>Their words</title>', 'fatal', 'did not answer with a stream'],
  ['an error with 200', 200, said({ code: 503 }), 'temporary', 'overloaded'],
])('%s', async ([, status, body, kind, words]) => {
  const error = await refusal(status, body);
  expect(error).toMatchObject({ kind, details: { refused: true } });
  expect(error.message).toContain(words);
  expect(error.message).toContain('Their words');
  expect(error.message).not.toMatch(/[<{]/);
});

test.for([
  'context_length_exceeded',
  'Your input exceeds the context window of this model',
  "This model's maximum context length is 8192 tokens",
  'prompt is too long: 210000 tokens',
  'input length and `max_tokens` exceed context limit: 188240 + 32000 > 200000',
  'request_too_large',
  'The input token count (1200000) exceeds the maximum number of tokens allowed',
  'Range of input length should be [1, 30720]',
  'Your request exceeded model token limit',
  'Prompt exceeds max length',
  'tokens in request more than max tokens allowed',
  'Please reduce the length of the messages',
  'The number of tokens to keep is greater than the context length',
  'request (40019 tokens) exceeds the available context size',
  'prompt too long',
])('overflow: %s', async (message) => {
  expect((await refusal(400, said({ message }))).kind).toBe('overflow');
});

test.for([
  [429, said(), { 'retry-after-ms': '250', 'retry-after': '1' }, 250],
  [402, said(), { 'retry-after': '3' }, 3000],
  [503, said(), { 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, 0],
  [503, said(), { 'retry-after': 'soon' }, undefined],
  [429, gemini('PerMinute'), {}, 7000],
  [429, said({ message: 'Please try again in 1m2.5s. Visit us.' }), {}, 62_500],
  [429, said({ message: 'Please try again in 120ms.' }), {}, 120],
  [429, said({ message: 'Please retry after 45 seconds.' }), {}, 45_000],
  [429, said({ message: 'Try again in 2 minutes' }), {}, 120_000],
])('the wait that a %i asks for is passed on, case %#', async ([status, body, headers, wait]) => {
  const error = await refusal(status, body, headers);
  expect(error).toMatchObject({ kind: 'temporary', details: { busy: true, retryAfterMs: wait } });
});

test.for([
  [{ code: 'rate_limit_exceeded', message: 'Rate limit reached. Please try again in 11.054s.' }, true, 11_054],
  [{ code: 'server_is_overloaded', message: 'Please try again later.' }, true],
  [{ message: 'Selected model is at capacity.' }, true],
  [{ code: 'server_error', message: 'Oh' }],
])(
  'the Responses API says in a stream whether it is busy, and for how long: %j',
  async ([error, busy, retryAfterMs]) => {
    const { baseUrl } = await startProvider((response) =>
      open(response).end(sse({ type: 'response.failed', response: { error } })),
    );
    const { details } = await failureOf(modelOf({ provider: 'openai', baseUrl, model: 'new' }));
    expect(details).toEqual({ refused: true, busy, retryAfterMs });
  },
);

test.for([
  [sse(said()), 'temporary', 'Their words'],
  [sse(said({ code: 402 })), 'fatal', 'no credit'],
  [sse(said({ type: 'invalid_request_error' })), 'fatal', 'Their words'],
  [sse({ choices: [{ finish_reason: 'error', ...said() }] }), 'temporary', 'Their words'],
  ['event: error\ndata: {"message":"Their words"}\n\n', 'temporary', 'Their words'],
  [sse(finish('error')), 'temporary', 'failed'],
  [sse(finish('network_error')), 'temporary', 'network_error'],
  [sse(finish('model_context_window_exceeded')), 'overflow', 'too long'],
  [sse(finish('content_filter')), 'fatal', 'content filter'],
  ['data: {"choices":\n\n', 'temporary', 'could not be read'],
])('a failure after HTTP 200: %j', async ([event, kind, words]) => {
  const { model, requests } = await startProvider((response) =>
    open(response).write(sse(delta({ content: 'Hi' })) + event),
  );
  const error = await failureOf(model);
  expect(error).toMatchObject({ kind, details: { refused: false } });
  expect(error.message).toContain(words);
  await expect.poll(() => requests[0].socket.destroyed).toBe(true);
});

test.for([
  [500, {}, ''],
  [200, {}, ''],
  [200, { 'content-type': 'text/event-stream' }, 'data: '],
])('an endless body is left unread and makes a short message: %i %j', async ([status, headers, start]) => {
  const { model } = await startProvider((response) => {
    const more = () => response.write('x'.repeat(100_000));
    response.writeHead(status, headers).on('drain', more).write(start);
    more();
  });
  const { message } = await failureOf(model);
  expect(message).toMatch(/xxx…|over 16 MB/);
  expect(message.length).toBeLessThan(800);
});

test('a key is in no error, not even where the quotation is cut', async () => {
  const { message } = await refusal(401, said({ message: `Bad key ${KEY} ${'.'.repeat(455)}${KEY}` }));
  expect(message).toContain('Bad key [redacted secret]');
  expect(message).not.toContain('sk-test');
});

test('a redirect is not followed with the key', async () => {
  const elsewhere = await startProvider(() => {});
  const error = await refusal(307, '', { location: elsewhere.baseUrl });
  expect(error.kind).toBe('fatal');
  expect(error.message).toContain(elsewhere.baseUrl);
  expect(elsewhere.requests).toEqual([]);
});

test('https to a plain server names the cause', async () => {
  const { baseUrl } = await startProvider(() => {});
  const error = await failureOf(modelsFor(baseUrl.replace('http:', 'https:')).choose([], 'leader'));
  expect(error.kind).toBe('fatal');
  expect(error.message).toContain('http: or https:');
});
