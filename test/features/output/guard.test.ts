import { expect, test } from 'vitest';
import { createOutput } from '../../../server/features/output/output.ts';
import { REDACTED } from '../../../server/platform/secrets/secrets.ts';
import { prepareCall } from '../../../server/team/calls/call-path.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { tempFolder } from '../../support/folders.ts';
import { failure, numbered, SECRET } from '../../support/tools.ts';

/** The middleware alone, around a tool that says what no built-in one can be made to. */
function guarded({ action, run }) {
  const output = createOutput({ dataFolder: tempFolder(), secrets: () => [SECRET] });
  const tool = { name: 'other', prepare: () => ({ action: action?.(), run }) };
  const scope = { conversation: 'one', call: 'x1', onOutput() {}, knowsCall: () => true };
  const prepare = () => prepareCall([output], { tool, args: {}, scope, moment: {} });
  return {
    run: async (context) => (await prepare()).run({ ...scope, ...context }),
    action: async () => (await prepare()).action,
    capture: () => output.capture(scope, 'echo'),
    saved: (path) => output.readSaved(scope, path),
  };
}

test.each([
  ['many lines', `${numbered(5000)}${SECRET}`],
  ['one long line', `${'x'.repeat(49_990)}${SECRET}${'é'.repeat(60_000)}`],
])('any result of %s is redacted and cut, and can be read whole', async (_, text) => {
  const images = [{ mediaType: 'image/png', data: 'AAAA' }];
  const { run, saved } = guarded({ run: async () => ({ text, images }) });
  const result = await run();
  expect(result.images).toEqual(images);
  expect(result.text).toMatch(/Continue with read_file, path output:x1/);
  expect(result.text).not.toContain('sk-');
  expect(result.text.split('\n').length).toBeLessThanOrEqual(2001);
  expect(Buffer.byteLength(result.text)).toBeLessThanOrEqual(50 * 1024);
  expect(await saved('output:x1')).toBe(text.replace(SECRET, REDACTED));
});

test('a long error is cut too, and a refusal stays one', async () => {
  const { run } = guarded({ run: () => Promise.reject(new Refusal('forbidden', `${SECRET}\n${numbered(5000)}`)) });
  await expect(run()).rejects.toMatchObject({ code: 'forbidden' });
  expect(await failure(run())).toMatch(/^\[redacted secret\]\n[\d\n]+\[More follows/);
});

test('what a call saved is not overwritten by its result', async () => {
  const { run, capture, saved } = guarded({ run: async () => 'y'.repeat(60_000) });
  const captured = capture();
  captured.write('kept\n');
  captured.close();
  expect(await run()).toContain('output:x1-result');
  expect(await saved('output:x1')).toBe('kept\n');
});

test('whatever else a tool says is redacted', async () => {
  const said = [];
  const action = { kind: 'write', target: 'a', caution: SECRET, diff: () => `+${SECRET}` };
  async function run(context) {
    context.onOutput(SECRET);
    context.detach(SECRET);
    await context.consent(action);
    return '';
  }
  const tool = guarded({ run, action: () => action });
  const hear = (text) => said.push(text);
  const ask = ({ caution, diff }) => said.push(caution, diff());
  await tool.run({ onOutput: hear, detach: hear, consent: ask });
  ask(await tool.action());
  expect(said).toEqual([REDACTED, REDACTED, REDACTED, `+${REDACTED}`, REDACTED, `+${REDACTED}`]);

  function refuse() {
    throw new Error(`Not ${SECRET}`);
  }
  await expect(guarded({ action: refuse }).action()).rejects.toThrow(`Not ${REDACTED}`);
});
