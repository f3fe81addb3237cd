// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how mcp.json names a variable
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { API_KEY, TOKEN } from '../../support/muster.ts';
import { everything, everythingOverHttp, startWith } from './support.ts';

const echo = call('mcp__all__echo', { message: 'héllo' });

test.each([
  ['stdio', everything],
  ['streamable HTTP', async () => ({ url: (await everythingOverHttp()).url })],
  ['the older SSE', async () => ({ type: 'sse', url: (await everythingOverHttp(0, 'sse')).url })],
])('an agent uses server-everything over %s', async (_, entry) => {
  const muster = await startWith({ all: await entry() });
  expect((await muster.connectTo('all')).servers).toMatchObject([{ state: 'connected', source: 'user' }]);
  const { body, results, team } = await muster.run([
    echo,
    call('mcp__all__get-sum', { a: 2, b: 'three' }),
    call('mcp__all__get-structured-content', { location: 'Chicago' }),
    call('mcp__all__get-resource-reference'),
    call('mcp__all__get-tiny-image'),
  ]);
  expect(results.slice(0, 4)).toEqual([
    'Echo: héllo',
    expect.stringContaining('expected number'),
    expect.stringContaining('"temperature"'),
    expect.stringContaining('plaintext resource'),
  ]);
  expect(team.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['ok', 'error', 'ok', 'ok', 'ok']);
  expect(team.all('tool.finished').at(-1).images).toMatchObject([{ mediaType: 'image/png' }]);
  const offered = body.tools.find((tool) => tool.function.name === 'mcp__all__echo').function;
  expect(offered.parameters).toMatchObject({ type: 'object', required: ['message'] });
});

test('an HTTP server that restarts, or is down for a while, is reconnected', async () => {
  const first = await everythingOverHttp();
  const muster = await startWith({ all: { url: first.url } });
  await muster.connectTo('all');
  await first.stop();
  const second = await everythingOverHttp(first.port);
  expect((await muster.run([[echo, echo]])).results).toEqual(['Echo: héllo', 'Echo: héllo']);

  await second.stop();
  expect((await muster.run([echo])).results[0]).toContain('cannot be reached');
  expect((await muster.list()).servers[0].state).toBe('failed');
  await everythingOverHttp(first.port);
  expect((await muster.run([echo])).results).toEqual(['Echo: héllo']);
});

test("a server's process gets its own variables and none of Muster's secrets", async () => {
  const env = {
    FROM: '${SHED_SECRET}',
    REGION: '${SHED_REGION}',
    TOWN: '${NO_TOWN:-Springfield}',
    SHED_TOKEN: 'written-in-the-file',
    PORT: 80,
    AT: '${HOME}/x',
  };
  const muster = await startWith(
    { all: everything({ env }), other: everything({ enabled: false, env: { KEY: '${OTHER_WORD}' } }) },
    {
      env: {
        SHED_REGION: 'us-east-1',
        SHED_SECRET: 'from-a-variable',
        OTHER_WORD: 'for-another-server',
        COPY: API_KEY,
      },
    },
  );
  await muster.connectTo('all');
  const { results, team } = await muster.run([call('mcp__all__get-env')]);
  const seen = JSON.parse(results[0]);
  expect(seen).toMatchObject({
    REGION: 'us-east-1',
    TOWN: 'Springfield',
    PORT: '80',
    AT: `${muster.environment.HOME}/x`,
  });
  expect(
    Object.keys(seen)
      .filter((name) => seen[name] === '[redacted secret]')
      .sort(),
  ).toEqual(['FROM', 'SHED_TOKEN']);
  const shown = JSON.stringify([team.frames, await muster.list()]);
  for (const secret of [TOKEN, API_KEY, 'from-a-variable', 'written-in-the-file']) expect(shown).not.toContain(secret);
});

test('a call ends when its HTTP server dies, without waiting for the timeout', async () => {
  const server = await everythingOverHttp();
  const muster = await startWith({ all: { url: server.url, timeout_seconds: 600 } });
  await muster.connectTo('all');
  const team = await muster.begin([[call('mcp__all__trigger-long-running-operation', { duration: 600 }), echo]]);
  await team.event('tool.finished', { outcome: 'ok' });
  await server.stop();
  await team.event('tool.finished', { outcome: 'error' });
});

test("an agent lists and reads a server's resources, and those of a template", async () => {
  const muster = await startWith({ all: everything() });
  await muster.connectTo('all');
  const read = (uri) => call('mcp__all__read_resource', { uri });
  const { results } = await muster.run(
    [
      call('mcp__all__list_resources'),
      read('demo://resource/static/document/features.md'),
      read('demo://resource/dynamic/text/7'),
      read('demo://nothing'),
    ],
    { permissions: 'readonly' },
  );
  expect(results).toEqual([
    expect.stringMatching(/document\/features\.md.*dynamic\/text\/\{resourceId\}/s),
    expect.stringContaining('# Everything Server'),
    expect.stringContaining('Resource 7'),
    expect.stringContaining('not found'),
  ]);
});
