// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how mcp.json names a variable
import { lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startWith } from './support.ts';

const entries = ({ servers }) => Object.fromEntries(servers.map(({ name, entry }) => [name, entry]));

test("every tool's form is read from every file, and a bad entry is named", async () => {
  const astrion = {
    id: 'c',
    transport: 'streamable_http',
    command: '',
    url: 'https://c.example',
    enabled: false,
    timeout_seconds: '9',
    include_tools: ['x'],
  };
  const files = {
    '.muster/mcp.json': JSON.stringify({ servers: [astrion, { command: 'nameless' }, astrion] }),
    '.mcp.json':
      '\ufeff{\r\n\u00a0\u00a0"mcpServers": {"a": {"command": "a", "args": [1], "disabled": true}, "b": {"args": "x"}, "old": {"type": "sse", "url": "https://o.example"}}}',
    '.vscode/mcp.json':
      '{\n// Ours\n"inputs": [], "servers": {"v": {"type": "http", "url": "https://v.example//a",},},\n}',
  };
  const muster = await startWith({ u: { command: 'u', env: { A: 'b' } }, none: {} }, { files });
  const list = await muster.list();
  expect(entries(list)).toEqual({
    c: { url: 'https://c.example', enabled: false, timeoutSeconds: 9, includeTools: ['x'] },
    a: { command: 'a', args: ['1'], enabled: false },
    old: { url: 'https://o.example' },
    v: { url: 'https://v.example//a' },
    u: { command: 'u', env: { A: 'b' } },
  });
  expect(list.refused.map(({ name, reason }) => `${name}: ${reason}`)).toEqual([
    expect.stringMatching(/^: name must be/),
    expect.stringMatching(/^c: an earlier server/),
    expect.stringMatching(/^b: args must be a list/),
    'none: it needs a command or a url',
  ]);
});

test('a file that cannot be read is named, and is never overwritten', async () => {
  const muster = await startWith();
  for (const [text, reason] of [
    ['{"mcpServers": {\n"a": {"command": "a"}\n"b": {}}}', 'line 3 is not valid JSON: a comma is missing'],
    ['{"a": {"command": "a"}}', 'must have the form'],
    ['[]', 'must have the form'],
  ]) {
    muster.configure(text);
    expect((await muster.list()).refused).toEqual([{ file: muster.file, reason: expect.stringContaining(reason) }]);
    expect((await muster.json('PUT', '/mcp/c', { command: 'c' })).error.message).toContain(reason);
    expect(readFileSync(muster.file, 'utf8')).toBe(text);
  }
});

test('a folder in the place of a file is a fault', async () => {
  const muster = await startWith(undefined, { files: { '.vscode/mcp.json/a': '' } });
  expect((await muster.list()).refused).toEqual([
    { file: join(muster.workspace, '.vscode/mcp.json'), reason: 'it is not a regular file' },
  ]);
});

test('a server is added, changed and removed without harm to comments, other keys or hidden values', async () => {
  const muster = await startWith(`{
  // Mine
  "mcpServers": {
    "first": { "command": "a" }, // about first
    // about shed
    "shed": {
      "command": "shed", // the program
      "args": ["--token", "s3cret-1", "--token", "s3cret-2", "postgres://me:s3cret-3@db/x"],
      "env": { "API_KEY": "s3cret-4", "OTHER_KEY": "\${OTHER}", "MODE": "dry" },
      "disabled": true,
      "alwaysAllow": ["x"],
    },
    "web": { "type": "http", "url": "https://w.example/?api_key=s3cret-5&v=2", "headers": { "Authorization": "Bearer s3cret-6" } }
  }
}`);
  const text = () => readFileSync(muster.file, 'utf8');
  const list = await muster.list();
  expect(JSON.stringify(list)).not.toContain('s3cret');
  const { shed, web } = entries(list);
  expect(shed.env).toEqual({ API_KEY: '(hidden)', OTHER_KEY: '${OTHER}', MODE: 'dry' });

  await muster.json('PUT', '/mcp/shed', {
    ...shed,
    args: ['-v', ...shed.args],
    env: { ...shed.env, MODE: 'wet' },
    enabled: undefined,
  });
  await muster.json('PUT', '/mcp/web', { ...web, headers: { ...web.headers, Accept: 'x' } });
  await muster.json('PUT', '/mcp/a%2Fb', { command: 'new' });
  const after = await muster.json('DELETE', '/mcp/first');
  expect(Object.keys(entries(after))).toEqual(['shed', 'web', 'a/b']);
  expect(entries(after).shed).toEqual({
    command: 'shed',
    args: ['-v', ...shed.args],
    env: { ...shed.env, MODE: 'wet' },
  });
  expect(text()).toMatch(
    /Mine.*about shed.*the program.*s3cret-1.*s3cret-2.*s3cret-3.*s3cret-4.*alwaysAllow.*s3cret-5.*s3cret-6/s,
  );
  expect(statSync(muster.file).mode & 0o777).toBe(0o600);

  const before = text();
  const refusal = async (...request) => (await muster.json(...request)).error.message;
  expect(await refusal('PUT', '/mcp/web', { url: web.url.replace('v=2', 'v=3') })).toContain('type its secret again');
  expect(await refusal('PUT', '/mcp/web', { url: 'ftp://w.example' })).toContain('must start with http');
  expect(await refusal('PUT', '/mcp/web', { comand: 'x' })).toContain('comand');
  expect(await refusal('DELETE', '/mcp/first')).toContain('no such server');
  expect(text()).toBe(before);

  expect(entries(await muster.json('PUT', '/mcp/web', { command: 'w' })).web).toEqual({ command: 'w' });
  for (const name of ['a%2Fb', 'web', 'shed']) await muster.json('DELETE', `/mcp/${name}`);
  expect(await muster.list()).toMatchObject({ servers: [], refused: [] });
});

test('the first server makes the file, and a list or a linked file stays what it is', async () => {
  const [fresh, linked] = [await startWith(), await startWith()];
  await fresh.json('PUT', '/mcp/a', { command: 'a' });
  expect(JSON.parse(readFileSync(fresh.file, 'utf8'))).toEqual({ mcpServers: { a: { command: 'a' } } });

  const real = join(
    tempFolder({ 'mcp.json': '{"servers": [{"id": "a", "command": "a", "timeout_seconds": 5}, {"id": "z"}]}' }),
    'mcp.json',
  );
  symlinkSync(real, linked.file);
  await linked.json('PUT', '/mcp/a', { command: 'a', timeoutSeconds: 6 });
  await linked.json('PUT', '/mcp/b', { command: 'b' });
  await linked.json('DELETE', '/mcp/z');
  expect(lstatSync(linked.file).isSymbolicLink()).toBe(true);
  expect(JSON.parse(readFileSync(real, 'utf8')).servers).toEqual([
    { id: 'a', command: 'a', timeoutSeconds: 6 },
    { id: 'b', command: 'b' },
  ]);
});
