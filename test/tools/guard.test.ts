import { expect, test } from 'vitest';
import { z } from 'zod';
import { REDACTED } from '../../server/workspace/secrets.ts';
import { Refusal } from '../../shared/refusal.ts';
import { failure, numbered, SECRET, setUp } from './harness.ts';

/** Guards a tool from elsewhere, such as the web or an MCP server. */
function guarded(parts) {
  const bench = setUp();
  const tool = bench.guard({ name: 'other', parameters: z.object({}), access: 'read', ...parts });
  const run = (context = {}) => tool.run({}, { ...bench.scope, call: 'x1', ...context });
  return { ...bench, run, action: () => tool.action({}, bench.scope) };
}

test.each([
  ['many lines', `${numbered(5000)}${SECRET}`],
  ['one long line', `${'x'.repeat(49_990)}${SECRET}${'é'.repeat(60_000)}`],
])('any result of %s is redacted and cut, and can be read whole', async (_, text) => {
  const images = [{ mediaType: 'image/png', data: 'AAAA' }];
  const { run, readPages } = guarded({ run: async () => ({ text, images }) });
  const result = await run();
  expect(result.images).toEqual(images);
  expect(result.text).toMatch(/Continue with read_file, path output:x1/);
  expect(result.text).not.toContain('sk-');
  expect(result.text.split('\n').length).toBeLessThanOrEqual(2001);
  expect(Buffer.byteLength(result.text)).toBeLessThanOrEqual(50 * 1024);
  expect((await readPages('output:x1')).join('')).toBe(text.replace(SECRET, REDACTED));
});

test('a long error is cut too, and a refusal stays one', async () => {
  const { run } = guarded({ run: () => Promise.reject(new Refusal('forbidden', `${SECRET}\n${numbered(5000)}`)) });
  await expect(run()).rejects.toMatchObject({ code: 'forbidden' });
  expect(await failure(run())).toMatch(/^\[redacted secret\]\n[\d\n]+\[More follows/);
});

test('what a call saved is not overwritten by its result', async () => {
  const { run, call, readPages } = guarded({ run: async () => 'y'.repeat(60_000) });
  await call('run_command', { command: 'echo kept' }, { call: 'x1' });
  expect(await run()).toContain('output:x1-result');
  expect(await readPages('output:x1')).toEqual(['kept\n']);
});

test('whatever else a tool says is redacted', async () => {
  const said = [];
  const action = { kind: 'write', target: 'a', caution: SECRET, diff: () => `+${SECRET}` };
  async function run(_, context) {
    context.onOutput(SECRET);
    context.detach(SECRET);
    await context.consent(action);
    return '';
  }
  const tool = guarded({ run, action: () => action });
  const hear = (text) => said.push(text);
  const ask = ({ caution, diff }) => said.push(caution, diff());
  await tool.run({ onOutput: hear, detach: hear, consent: ask });
  ask(tool.action());
  expect(said).toEqual([REDACTED, REDACTED, REDACTED, `+${REDACTED}`, REDACTED, `+${REDACTED}`]);

  function refuse() {
    throw new Error(`Not ${SECRET}`);
  }
  expect(guarded({ action: refuse }).action).toThrow(`Not ${REDACTED}`);
});
