import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { log } from '../../../server/platform/log.ts';
import { embed } from '../../app/embed/support.ts';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { API_KEY, prepare, roleFile, startMuster, startTeam, TOKEN } from '../../support/muster.ts';
import { startWith } from '../../support/roles.ts';

const HEADER_SECRET = 'collector-key-31415926';

async function startCollector() {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    OTEL_EXPORTER_OTLP_HEADERS: `x-key=${HEADER_SECRET}`,
  };
  const sent = (path) => posts.filter((post) => post.path === path).map(({ body }) => JSON.parse(body));
  return { posts, env, sent };
}

const plain = (item) => ({
  ...item,
  ...Object.fromEntries(item.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
});

const script = {
  leader: thenNotes(assign('A private task'), 'Waiting.'),
  Worker_1: [
    { status: 500, error: `No luck with ${API_KEY}` },
    [call('read_file', { path: 'missing.txt' }), { usage: { prompt_tokens: 700, completion_tokens: 7 } }],
    'A private result',
  ],
};

test('a team run becomes one trace and metrics, by the GenAI conventions, with none of its words', async () => {
  const collector = await startCollector();
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_SERVICE_NAME: 'our-team' };
  const { muster, team } = await startWith(
    'guardrails: [{on: input, role: judge, rule: Be kind}]',
    { ...script, unnamed: () => call('verdict', { pass: true, reason: 'Fine.' }) },
    { env, roles: { 'judge.md': roleFile('Judge') } },
  );
  await team.reaches('idle');
  await muster.kill('SIGTERM');

  const batches = collector.sent('/v1/traces').flatMap((body) => body.resourceSpans);
  expect(plain(batches[0].resource)['service.name']).toBe('our-team');
  const spans = batches.flatMap((batch) => batch.scopeSpans).flatMap((scope) => scope.spans.map(plain));
  const named = (name) => spans.find((span) => span.name === name);
  const [leader, worker] = [named('invoke_agent team-leader'), named('invoke_agent worker')];
  expect(new Set(spans.map((span) => span.traceId)).size).toBe(1);
  expect(worker).toMatchObject({ parentSpanId: leader.spanId, 'gen_ai.agent.id': 'Worker_1' });
  expect(spans.filter((span) => span.parentSpanId === worker.spanId)).toMatchObject([
    { name: 'chat scripted', 'error.type': 'provider_error', status: { code: 2 } },
    {
      name: 'chat scripted',
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.conversation.id': team.conversation,
      'gen_ai.usage.input_tokens': 700,
      'gen_ai.usage.output_tokens': 7,
      'server.address': '127.0.0.1',
    },
    { name: 'execute_tool read_file', 'gen_ai.tool.name': 'read_file', 'error.type': 'error' },
    { name: 'chat scripted', status: { code: 0 } },
  ]);

  const { metrics } = collector.sent('/v1/metrics').at(-1).resourceMetrics[0].scopeMetrics[0];
  const points = (name) => metrics.find((metric) => metric.name === name).histogram.dataPoints.map(plain);
  const total = (values) => values.reduce((sum, value) => sum + value, 0);
  const rounds = team.all('round.finished');
  const inputs = points('gen_ai.client.token.usage').filter((point) => point['gen_ai.token.type'] === 'input');
  const judged = await team.event('review.finished');
  expect(total(inputs.map(({ sum }) => sum))).toBe(total([...rounds, judged].map(({ usage }) => usage.input)));
  expect(total(points('gen_ai.client.operation.duration').map(({ count }) => count))).toBe(rounds.length);

  expect(collector.posts[0].headers['x-key']).toBe(HEADER_SECRET);
  expect(collector.posts.map(({ body }) => body).join()).not.toMatch(new RegExp(`private|missing.txt|${API_KEY}`));
});

test('gauges follow the work, a pause ends its spans, and a fork adds none', async () => {
  const collector = await startCollector();
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_METRIC_EXPORT_INTERVAL: '200' };
  const { muster, team } = await startTeam({ script: { leader: [hang('Hm')] }, env });
  const gauge = (name) =>
    collector
      .sent('/v1/metrics')
      .at(-1)
      ?.resourceMetrics[0].scopeMetrics[0].metrics.find((metric) => metric.name === name).sum.dataPoints[0].asDouble;
  await team.streams('Hm');
  await expect.poll(() => [gauge('muster.conversations.active'), gauge('muster.sockets.open')]).toEqual([1, 1]);
  await team.stop();
  await expect.poll(() => gauge('muster.conversations.active')).toBe(0);
  await team.request('fork');
  await muster.kill('SIGTERM');
  const spans = collector.sent('/v1/traces').flatMap((body) => body.resourceSpans[0].scopeSpans[0].spans);
  expect(spans.map(plain)).toMatchObject([
    { name: 'chat scripted', 'error.type': 'interrupted' },
    { name: 'invoke_agent team-leader', 'error.type': 'interrupted' },
  ]);
});

test('protobuf is the default, and the collector’s key reaches no command', async () => {
  const collector = await startCollector();
  const { muster, team } = await startTeam({
    script: {
      leader: [assign('Look'), 'Waiting.', 'Done.'],
      Worker_1: [call('run_command', { command: 'env' }), 'Seen.'],
    },
    env: collector.env,
    create: { permissions: 'unrestricted' },
  });
  const { output } = await team.event('tool.finished', { tool: 'run_command' });
  await team.reaches('idle');
  await muster.kill('SIGTERM');
  expect(output).toContain('PATH=');
  expect(output).not.toContain('OTLP_HEADERS');
  const traces = collector.posts.find(({ path }) => path === '/v1/traces');
  expect(traces.headers['content-type']).toBe('application/x-protobuf');
  expect(traces.body.toString()).toContain('execute_tool run_command');
});

test('the log is JSON lines without secrets or what anyone said', async () => {
  const { muster, team } = await startTeam({ script, env: { MUSTER_LOG_LEVEL: 'debug' } });
  await team.reaches('idle');
  const { stderr } = await muster.kill('SIGTERM');
  const lines = stderr.trim().split('\n').map(JSON.parse);
  expect(lines[0]).toEqual({
    time: expect.any(String),
    level: 'info',
    message: 'Muster is listening.',
    url: muster.url,
  });
  expect(lines.find(({ message }) => message === 'A model call failed.')).toMatchObject({
    conversation: team.conversation,
    agent: 'Worker_1',
    error: expect.stringContaining('No luck with [redacted secret]'),
  });
  expect(lines.map(({ level }) => level)).toContain('debug');
  expect(stderr).not.toMatch(new RegExp(`private|${API_KEY}|${TOKEN}`));
});

test('as text, the log cannot drive a terminal', () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  log.error(new Error('The provider said \x1b[2J'));
  expect(printed.mock.calls).toEqual([['The provider said \\u{1b}[2J']]);
});

test('a program that has its own collector can keep an embedded Muster from it', async () => {
  const collector = await startCollector();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', collector.env.OTEL_EXPORTER_OTLP_ENDPOINT);
  for (const OTEL_SDK_DISABLED of ['true', 'false']) {
    const { muster } = await embed({ script: { leader: ['Done.'] }, variables: { OTEL_SDK_DISABLED } });
    await muster.run('Go');
    await muster.close();
    expect(collector.posts.length > 0).toBe(OTEL_SDK_DISABLED === 'false');
  }
});

test.each([
  [{ MUSTER_LOG_LEVEL: 'loud' }, 'MUSTER_LOG_LEVEL must be one of'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'OTLP_PROTOCOL'],
])('%o is refused at the start', async (env, cause) => {
  const { launch } = await prepare({ env });
  expect(await launch(['serve', '--port', '0']).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause),
  });
});

test('readiness needs no token', async () => {
  const muster = await startMuster();
  expect(await (await fetch(`${muster.url}/readyz`)).json()).toEqual({ ok: true });
});
