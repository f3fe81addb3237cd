import { getEventListeners, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  ask,
  DONE,
  delta,
  failureOf,
  finish,
  HELLO,
  modelOf,
  open,
  sse,
  startProvider,
  streaming,
} from './provider.ts';

const hi = delta({ content: 'Hi' });
const closed = (request) => expect.poll(() => request.socket.destroyed).toBe(true);

test('events that arrive together make one delta for each channel, before the stream ends', async () => {
  let response;
  const { model } = await startProvider((opened) => {
    response = open(opened);
    for (const fields of [{ reasoning: 'a' }, { reasoning: 'b' }, { content: 'c' }, { content: 'd' }])
      response.write(sse(delta(fields)));
  });
  const deltas = [];
  const { signal } = new AbortController();
  const reply = model.stream(HELLO, (...sent) => deltas.push(sent), signal);
  await expect.poll(() => deltas.flat()).toEqual(['reasoning', 'ab', 'text', 'cd']);
  response.end(sse(finish()));
  await reply;
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a stream may be split anywhere, use CRLF, lack its label and lack its last blank line', async () => {
  const { model } = await startProvider(async (response) => {
    const stream = `: wait\n\n${sse(delta({ content: '世界🐢' }), finish())}`.trimEnd().replaceAll('\n', '\r\n');
    for (const byte of Buffer.from(stream)) await sleep(1, response.write(Buffer.of(byte)));
    response.end();
  });
  expect((await ask(model)).text).toBe('世界🐢');
});

test.for([
  ['closes cleanly', (response) => open(response).end(sse(hi)), false],
  ['says [DONE] too soon', streaming(hi), false],
  ['drops the connection', (response) => open(response).write(sse(hi), () => response.socket.end()), false],
  ['sends nothing', (response) => open(response).end(), true],
])('a provider that %s has not finished its reply', async ([, handle, refused]) => {
  const error = await failureOf((await startProvider(handle)).model);
  expect(error).toMatchObject({ kind: 'temporary', details: { refused } });
  expect(error.message).toContain('broke off');
});

test.for([
  ['before the headers', () => {}],
  ['after the headers', (response) => open(response).flushHeaders()],
  ['in mid-reply', (response) => open(response).write(sse(hi))],
])('silence %s is a temporary error', async ([, handle]) => {
  const { model, requests } = await startProvider(handle, { MUSTER_SILENCE_TIMEOUT: '0.3' });
  const error = await failureOf(model);
  expect(error.kind).toBe('temporary');
  expect(error.message).toContain('silent for 0.3 s');
  for (const request of requests) await closed(request);
});

test('a provider that sends comments while it queues is not silent', async () => {
  const queue = async (response) => {
    open(response);
    for (let beat = 0; beat < 25; beat++) await sleep(100, response.write(': queued\n\n'));
    response.end(sse(hi, finish()));
  };
  const { model } = await startProvider(queue, { MUSTER_SILENCE_TIMEOUT: '2' });
  expect((await ask(model)).text).toBe('Hi');
});

/** Three requests at once to a server that takes one at a time, each for longer than the silence that is allowed. */
async function queueAt(provider) {
  let previous;
  const { baseUrl } = await startProvider((response) => {
    previous = Promise.resolve(previous).then(async () => {
      open(response);
      for (let word = 0; word < 8; word++) await sleep(100, response.write(sse(hi)));
      response.end(sse(finish()));
    });
  });
  const model = modelOf({ provider, baseUrl, model: 'm' }, { MUSTER_SILENCE_TIMEOUT: '1' });
  return (await Promise.allSettled([ask(model), ask(model), ask(model)])).map(({ status }) => status);
}

test('a request in a local server’s queue is not silent, as it would be at a hosted provider', async () => {
  const [local, hosted] = await Promise.all([queueAt('ollama'), queueAt('qwen')]);
  expect(local).not.toContain('rejected');
  expect(hosted).toContain('rejected');
});

test.for([
  [{ provider: 'ollama' }, 1800],
  [{ baseUrl: 'http://192.168.1.9:9000/v1' }, 1800],
  [{ baseUrl: 'https://llm.example.com/v1' }, 180],
  [{ provider: 'anthropic', baseUrl: 'http://localhost:4000' }, 180],
])('%j may be silent for %i s', ([entry, seconds]) => {
  expect(modelOf({ ...entry, model: 'm' }).endpoint.silenceTimeout).toBe(seconds);
});

test.for([
  ['stays open after [DONE]', (response) => open(response).write(sse(hi, finish()) + DONE)],
  ['breaks before its usage', (response) => open(response).write(sse(hi, finish()), () => response.socket.end())],
])('a finished reply counts though its stream %s', async ([, handle]) => {
  const { model, requests } = await startProvider(handle);
  expect((await ask(model)).text).toBe('Hi');
  await closed(requests[0]);
});

test('an abort in mid-reply closes the socket, and no delta follows it', async () => {
  const { model, requests } = await startProvider((response) =>
    open(response).write(sse(delta({ reasoning: 'Hm' }), hi)),
  );
  const controller = new AbortController();
  const deltas = [];
  const onDelta = (_channel, text) => {
    deltas.push(text);
    controller.abort(new Error('Enough'));
  };
  await expect(model.stream(HELLO, onDelta, controller.signal)).rejects.toThrow('Enough');
  await closed(requests[0]);
  expect(deltas).toEqual(['Hm']);
});

test('an abort before the headers closes the socket, and one before the request sends none', async () => {
  const controller = new AbortController();
  const { model, requests } = await startProvider(() => controller.abort(new Error('Enough')));
  await expect(model.stream(HELLO, () => {}, controller.signal)).rejects.toThrow('Enough');
  await expect(model.stream(HELLO, () => {}, controller.signal)).rejects.toThrow('Enough');
  await closed(requests[0]);
  expect(requests).toHaveLength(1);
});

test('a socket that the provider closes as it is reused costs no failure', async () => {
  const used = new Set();
  const { model, requests } = await startProvider((response, { socket }) => {
    if (used.has(socket)) return socket.destroy();
    used.add(socket);
    streaming(hi, finish())(response);
  });
  await ask(model);
  expect((await ask(model)).text).toBe('Hi');
  expect(requests).toHaveLength(3);
});

test('a refused connection says to check the server', async () => {
  const { model, server, baseUrl } = await startProvider(() => {});
  await once(server.close(), 'close');
  const error = await failureOf(model);
  expect(error).toMatchObject({ kind: 'temporary', details: { refused: true } });
  expect(error.message).toContain(`${baseUrl} refused the connection`);
});
