// Against the official server for files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { filesystem, startWith } from './support.ts';

const read = (folder, server = 'files') => call(`mcp__${server}__read_text_file`, { path: join(folder, 'a.txt') });
const denied = expect.stringContaining('Access denied');

test("a server works in each conversation's workspace, and in no other", async () => {
  const muster = await startWith({ files: filesystem() }, { files: { 'a.txt': 'Here' } });
  const other = tempFolder({ 'a.txt': 'There' });
  await muster.connectTo('files');
  const both = [[read(muster.workspace), read(other)]];
  expect((await muster.run(both)).results).toEqual(['Here', denied]);
  expect((await muster.run(both, { workspace: other })).results).toEqual([denied, 'There']);
});

test('the folders that the user gave a server are not replaced by the workspace, unless its entry says so', async () => {
  const notes = tempFolder({ 'a.txt': 'Notes' });
  const servers = { files: filesystem(notes), rooted: { ...filesystem(notes), roots: true } };
  const muster = await startWith(servers, { files: { 'a.txt': 'Here' } });
  await Promise.all(Object.keys(servers).map(muster.connectTo));
  const { results } = await muster.run([[read(notes), read(muster.workspace), read(muster.workspace, 'rooted')]]);
  expect(results).toEqual(['Notes', denied, 'Here']);
});

test("on a conversation's own branch, a server writes in the checkout, whichever way it is given the folder", async (context) => {
  needs(context, 'git');
  const muster = await startWith(undefined, { files: { 'a.txt': 'Here' } });
  muster.configure({ rooted: filesystem(), given: filesystem(muster.workspace) });
  await Promise.all(['rooted', 'given'].map(muster.connectTo));
  const write = (server, name) =>
    call(`mcp__${server}__write_file`, { path: join(muster.workspace, name), content: 'Changed' });
  const { team } = await muster.run([write('rooted', 'a.txt'), write('given', 'b.txt')], {
    branch: true,
    permissions: 'unrestricted',
  });
  const { files } = await muster.json('GET', `/conversations/${team.conversation}/changes`);
  expect(files.map(({ path }) => path)).toEqual(['a.txt', 'b.txt']);
  expect(readFileSync(join(muster.workspace, 'a.txt'), 'utf8')).toBe('Here');
  expect((await muster.run([read(muster.workspace, 'given')])).results).toEqual(['Here']);
});
