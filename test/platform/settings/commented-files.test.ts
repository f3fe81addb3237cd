import { lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';

async function startWith(name, text) {
  const muster = await startMuster();
  const file = join(tempFolder({ [name]: text }), name);
  symlinkSync(file, join(muster.data, name));
  const json = async (method, path, body) =>
    (await muster.api(path, { method, body: body && JSON.stringify(body) })).json();
  return { muster, file, json, text: () => readFileSync(file, 'utf8') };
}

const SETTINGS = `// My settings
{
	"limits": {
		"depth": 2 // deep enough
	},
	/* For the build */
	"hosts": [
		"a.example", // ours
		"b.example",
		// Theirs:
		"c.example",
	],
	"retentionDays": 9,
}
`;

test.for(['\n', '\r\n'])('a save keeps the comments, layout and link of settings.json (%j)', async (lineBreak) => {
  const { muster, json, text } = await startWith('settings.json', SETTINGS.replaceAll('\n', lineBreak));
  await muster.restart();
  expect(await json('GET', '/settings')).toMatchObject({ limits: { depth: 2 }, retentionDays: 9 });
  await json('PATCH', '/settings', {
    limits: { depth: 4, attempts: 3 },
    hosts: ['a.example', 'c.example', 'd.example'],
    retentionDays: null,
    mcp: { enabled: false },
  });
  expect(text().replaceAll(lineBreak, '|')).toBe(
    `// My settings
{
	"limits": {
		"depth": 4, // deep enough
		"attempts": 3
	},
	/* For the build */
	"hosts": [
		"a.example", // ours
		// Theirs:
		"c.example",
		"d.example",
	],
	"mcp": {
		"enabled": false
	},
}
`.replaceAll('\n', '|'),
  );
  expect(lstatSync(join(muster.data, 'settings.json')).isSymbolicLink()).toBe(true);
});

test('a save keeps the comments of models.json, and what the form does not show', async () => {
  const { json, text } = await startWith(
    'models.json',
    `{
  "default": "a", // the cheap one
  "models": {
    "a": {
      // In the cellar
      "baseUrl": "http://127.0.0.1:1/v1?api-version=7",
      "apiKey": "sk-cellar-0123456789",
      "model": "a",
      "note": "mine",
    },
  },
}`,
  );
  const [{ entry }] = (await json('GET', '/models')).models;
  await json('PUT', '/models/entry', { name: 'a', entry: { ...entry, baseUrl: 'http://127.0.0.1:1/v2' } });
  expect(text()).toContain(`"default": "a", // the cheap one
  "models": {
    "a": {
      // In the cellar
      "baseUrl": "http://127.0.0.1:1/v2?api-version=7",
      "apiKey": "sk-cellar-0123456789",
      "model": "a",
      "note": "mine",
    },`);
});

test('a file of only comments is empty, and of a repeated name the last counts', async () => {
  const { file, json, text } = await startWith('settings.json', '// Nothing yet');
  await json('PATCH', '/settings', { retentionDays: 7 });
  expect(text()).toBe('// Nothing yet\n{\n  "retentionDays": 7\n}\n');
  writeFileSync(file, '{"retentionDays": 1, "retentionDays": 2}');
  expect((await json('PATCH', '/settings', { retentionDays: 3 })).retentionDays).toBe(3);
  expect((await json('PATCH', '/settings', { retentionDays: null })).retentionDays).toBeUndefined();
});

test('a file in UTF-16, as PowerShell writes it, is read and can be changed', async () => {
  const { file, json, text } = await startWith('settings.json', '');
  const little = Buffer.from('\uFEFF{"retentionDays": 9} // café', 'utf16le');
  for (const bytes of [little, Buffer.from(little).swap16()]) {
    writeFileSync(file, bytes);
    expect((await json('GET', '/settings')).retentionDays).toBe(9);
    await json('PATCH', '/settings', { retentionDays: 7 });
    expect(text()).toBe('{"retentionDays": 7} // café');
  }
});

test('a broken file is refused with its line and cause, is not quoted, and is not overwritten', async () => {
  const { file, json } = await startWith('settings.json', '');
  for (const [written, cause] of [
    ['{\n"search": {"apiKey": s3cret}}', 'line 2 is not valid JSON: names and texts need straight double quotes'],
    ['{"trusted": ["C:\\Users"]}', 'a backslash in a text must be written twice'],
    ['{"limit": {}}', 'has no field named "limit". Remove it, or use permissions,'],
    [Buffer.from('{} // café', 'latin1'), 'Save it as UTF-8'],
  ]) {
    writeFileSync(file, written);
    const { message } = (await json('PATCH', '/settings', { retentionDays: 7 })).error;
    expect(message).toContain(cause);
    expect(message).not.toContain('s3cret');
    expect(readFileSync(file)).toEqual(Buffer.from(written));
  }
});

test('a number in quotes, a keyword in capitals and a null are read as they were meant', async () => {
  const settings = { permissions: ' Ask', limits: { depth: '2', attempts: null }, mcp: { enabled: 'false' } };
  const { muster, json } = await startWith('settings.json', JSON.stringify(settings));
  expect(await json('GET', '/settings')).toMatchObject({
    permissions: 'ask',
    limits: { depth: 2, attempts: 5 },
    mcp: { enabled: false },
  });
  const entry = { provider: 'Ollama', model: '7', contextWindow: '4096', apiKey: null };
  writeFileSync(join(muster.data, 'models.json'), JSON.stringify({ models: { a: entry } }));
  expect((await json('GET', '/models')).models[0].entry).toEqual({
    provider: 'ollama',
    model: '7',
    contextWindow: 4096,
  });
});
