import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createModels } from '../../server/models/models.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { ask, delta, failureOf, finish, KEY, startProvider, streaming } from './provider.ts';

const create = (env = {}, dataFolder = tempFolder()) => createModels({ dataFolder, env });
const local = { baseUrl: 'http://127.0.0.1:1/v1', model: 'local', apiKey: 'key-from-the-file' };
const saved = (folder) => readFileSync(join(folder, 'models.json'), 'utf8');

test('with no model, a request says how to connect one', async () => {
  const models = create({ OPENAI_API_KEY: KEY, MUSTER_MODEL: ' ' });
  expect(models.describe()).toBeNull();
  const error = await failureOf(models.current());
  expect(error.kind).toBe('fatal');
  expect(error.message).toContain('MUSTER_MODEL');
});

test('the environment comes before the file, and cannot be saved over', async () => {
  const folder = tempFolder({ 'models.json': JSON.stringify({ default: 'a', models: { a: local } }) });
  const models = create({ MUSTER_MODEL: 'big', OPENAI_API_KEY: `${KEY}\n`, MUSTER_CONTEXT_WINDOW: '9000' }, folder);
  expect(models.describe()).toEqual({ baseUrl: 'https://api.openai.com/v1', model: 'big', source: 'environment' });
  expect(models.current().contextWindow).toBe(9000);
  expect(models.secrets()).toEqual([KEY, local.apiKey]);
  await expect(models.save(local)).rejects.toThrow('MUSTER_MODEL');
});

test.for([
  ['OPENAI_BASE_URL', 'localhost:8080'],
  ['OPENAI_API_KEY', 'sk-abc…xyz'],
  ['MUSTER_CONTEXT_WINDOW', '128k'],
  ['MUSTER_CONTEXT_WINDOW', '0'],
  ['MUSTER_SILENCE_TIMEOUT', '-1'],
  ['MUSTER_SILENCE_TIMEOUT', '9999999999'],
])('%s=%s is refused by name', ([name, value]) => {
  expect(() => create({ [name]: value })).toThrow(new RegExp(`^${name}: (must|holds)`));
});

test('a saved model is used at once and after a restart, without the key of the environment', async () => {
  const { baseUrl, requests } = await startProvider(streaming(finish()));
  const folder = join(tempFolder(), 'new');
  const env = { OPENAI_API_KEY: KEY };
  const first = create(env, folder);
  await first.save({ baseUrl, model: 'small', contextWindow: 4096 });
  for (const models of [first, create(env, folder)]) {
    expect(models.describe()).toEqual({ baseUrl, model: 'small', source: 'file' });
    expect(models.current()).toBe(models.current());
    expect(models.current().contextWindow).toBe(4096);
    await ask(models.current());
  }
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  expect(readdirSync(folder)).toEqual(['models.json']);
  expect(statSync(join(folder, 'models.json')).mode & 0o777).toBe(0o600);
});

test('a save keeps the rest of the file, and a replaced key stays secret', async () => {
  const library = { default: 'local', models: { local, other: { ...local, price: 1, apiKey: '' } }, note: 'mine' };
  const folder = tempFolder({ 'models.json': `\uFEFF${JSON.stringify(library)}\r\n` });
  const models = create({}, folder);
  const changed = { ...local, apiKey: KEY };
  await models.save(changed);
  expect(JSON.parse(saved(folder))).toEqual({ ...library, models: { ...library.models, local: changed } });
  expect(models.secrets()).toEqual([local.apiKey, KEY]);
});

test.for([
  ['{\n"models": {},\n}', 'not valid JSON on line 3'],
  [`{"apiKey": ${KEY}}`, 'not valid JSON. Correct'],
  ['{"default": "gone", "models": {}}', 'default: must be one of'],
  ['{"models": {"a": {"model": "a"}}}', 'models.a.baseUrl'],
])('a broken file is named with its cause and never overwritten: %j', async ([text, cause]) => {
  const folder = tempFolder();
  const models = create({}, folder);
  writeFiles(folder, { 'models.json': text });
  expect(() => create({}, folder)).toThrow(join(folder, 'models.json'));
  await expect(models.save(local)).rejects.toThrow(cause);
  expect(saved(folder)).toBe(text);
});

test('a connection passes its test only by calling the tool', async () => {
  const { baseUrl } = await startProvider((response, { body }) => {
    const call = { tool_calls: [{ id: 'a', function: { name: body.tools[0].function.name, arguments: '{}' } }] };
    streaming(delta(body.model === 'able' ? call : { content: 'Ready' }), finish())(response);
  });
  const models = create();
  expect((await models.test({ baseUrl, model: 'able' })).ok).toBe(true);
  expect(await models.test({ baseUrl, model: 'weak' })).toEqual({
    ok: false,
    message: expect.stringContaining('did not call a tool'),
  });
  expect(models.describe()).toBeNull();
});

test('a failed test does not show the key that was tried', async () => {
  const { baseUrl } = await startProvider((response, { headers }) =>
    response.writeHead(401).end(headers.authorization),
  );
  expect(await create().test({ baseUrl, model: 'small', apiKey: KEY })).toEqual({
    ok: false,
    message: expect.stringContaining('"Bearer [redacted secret]"'),
  });
});
