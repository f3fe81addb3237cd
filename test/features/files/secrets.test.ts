import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REDACTED, redact, splitBeforeSecret } from '../../../server/platform/secrets/secrets.ts';
import { writeFiles } from '../../support/folders.ts';
import { failure, SECRET, setUp } from '../../support/tools.ts';

const NAMED = `muster_${'0123456789abcdef'.repeat(5)}`;

test('placeholders are left alone, and a secret that holds another goes whole', () => {
  expect(redact('ollama 12345678-more', ['ollama', '', '12345678', '12345678-more'])).toBe(`ollama ${REDACTED}`);
});

test('a key or password that everyone uses is an ordinary word', () => {
  const text = 'image: postgres:16, provider: lm-studio, login: ';
  expect(redact(`${text}postgres-4f9a`, ['postgres', 'lm-studio', 'postgres-4f9a'])).toBe(text + REDACTED);
});

test("a person's token is told by its form", () => {
  const name = 'muster_a_name_that_is_only_very_long_'.repeat(3);
  expect(redact(`/#token=${NAMED}, ${name}`, [])).toBe(`/#token=${REDACTED}, ${name}`);
});

test('a stream is redacted alike wherever its chunks end', () => {
  const secrets = [SECRET, `${SECRET}-longer`, 'token-99', 'f-follows-a-token'];
  const text = fc.string({ unit: fc.constantFrom(...secrets, NAMED, 'muster_0', 'sk-live ', ' s ', '\n') });
  const property = fc.property(text, fc.integer({ min: 1, max: 40 }), (whole, size) => {
    let [shown, held] = ['', ''];
    for (let at = 0; at < whole.length; at += size) {
      const [ready, rest] = splitBeforeSecret(held + whole.slice(at, at + size), secrets);
      shown += redact(ready, secrets);
      held = rest;
    }
    expect(shown + redact(held, secrets)).toBe(redact(whole, secrets));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a command's environment holds no secret", async () => {
  const env = { OPENAI_API_KEY: 'short', LINK: `a:${SECRET}@b`, KEPT: 'ollama' };
  const { call } = await setUp({}, { env });
  const command = 'echo "$MUSTER_MODEL|$MUSTER_SCRIPT|$OPENAI_API_KEY|$LINK|$KEPT"';
  expect(await call('run_command', { command })).toBe('||||ollama\n[Exit code 0.]');
});

test('results, errors, diffs, live and saved output are redacted', async () => {
  const { call, start, workspace } = await setUp({ env: `KEY=${SECRET}\n` });
  const line = `KEY=${REDACTED}\n`;
  expect(await call('read_file', { path: 'env' })).toBe(line);
  expect(await call('search_files', { pattern: 'KEY' })).toBe(`env:1:KEY=${REDACTED}`);
  expect(await failure(call('read_file', { path: SECRET }))).toContain(REDACTED);

  const command = await start('run_command', { command: 'head -c 12 env; sleep 0.2; tail -c +13 env; false' });
  expect(await failure(command.result())).toBe(`${line}[Exit code 1.]`);
  expect(command.live().join('')).toBe(line);
  expect(await call('read_file', { path: `output:${command.call}` })).toBe(line);

  writeFiles(workspace, { env: `${'x'.repeat(185)}${SECRET}\n` });
  expect(await failure(call('write_file', { path: 'env', content: '' }))).toMatch(/-KEY=\[redacted[^+]*\+x+\[redacted/);
});

test('a cut shows no part of a secret', async () => {
  const { call, readPages } = await setUp({ long: `${'x'.repeat(49_990)}${SECRET}`, many: SECRET.repeat(9000) });
  expect((await readPages('long')).join('')).toBe(`${'x'.repeat(49_990)}${REDACTED}`);
  expect(await call('run_command', { command: 'cat many' })).not.toMatch(/sk-|efs/);
});

test('the marker never takes the place of a secret in a file', async () => {
  const { call, onDisk } = await setUp({ env: `KEY=${SECRET}\nPORT=1\n` });
  const content = (await call('read_file', { path: 'env' })).replace('PORT=1', 'PORT=2');
  expect(await failure(call('write_file', { path: 'env', content }))).toContain('real secret');
  const edit = (old_text, new_text) => call('edit_file', { path: 'env', old_text, new_text });
  expect(await failure(edit(`KEY=${REDACTED}`, 'x'))).toContain('hidden value');
  await edit('PORT=1', 'PORT=2');
  expect(onDisk('env')).toBe(`KEY=${SECRET}\nPORT=2\n`);
});
