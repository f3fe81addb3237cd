import { readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { failure, setUp } from '../../support/tools.ts';

const PATH_TOOLS = ['read_file', 'write_file', 'edit_file', 'list_files', 'search_files'];
const OTHER_ARGUMENTS = { content: 'x', old_text: 'private', new_text: 'x', pattern: '.*' };

test('no path leads out of the workspace', async () => {
  const { call, workspace } = await setUp({ mine: 'public' });
  const outside = tempFolder({ file: 'private' });
  const links = { file: join(outside, 'file'), folder: outside, dangling: join(outside, 'new'), chain: 'dangling' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name));
  const paths = [
    links.file,
    relative(workspace, links.file),
    relative(workspace, `${workspace}-twin/a`),
    ...Object.keys(links),
  ];
  for (const path of [...paths, 'folder/file', 'folder/new/deep', 'dangling/deep']) {
    for (const tool of PATH_TOOLS) {
      expect(await failure(call(tool, { path, ...OTHER_ARGUMENTS }))).toContain('outside the workspace');
    }
  }
  expect(await call('list_files', { pattern: '**' })).toBe('mine');
  expect(await call('search_files', { pattern: 'private' })).toBe('No matches.');
  expect(readdirSync(outside)).toEqual(['file']);
  expect(readFileSync(links.file, 'utf8')).toBe('private');
});

test('links that stay inside are followed and kept, and a loop is an error', async () => {
  const { call, workspace, onDisk } = await setUp({ real: 'a' });
  const links = { link: 'real', later: 'made/later', loop: 'loop', sly: 'nowhere/../sly' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name));
  await call('read_file', { path: join(workspace, 'real') });
  await call('write_file', { path: 'link', content: 'b' });
  await call('write_file', { path: 'later', content: 'c' });
  expect([onDisk('real'), onDisk('made/later'), readlinkSync(join(workspace, 'link'))]).toEqual(['b', 'c', 'real']);
  expect(await failure(call('read_file', { path: 'loop' }))).toContain('loop');
  expect(await failure(call('read_file', { path: 'sly' }))).toContain('no such file');
});

test('a workspace may itself be reached through a link', async () => {
  const { open, workspace: real } = await setUp({ 'src/a': 'text' });
  const workspace = join(tempFolder(), 'link');
  symlinkSync(real, workspace);
  const { call } = await open({ workspace });
  expect(await call('read_file', { path: 'src/a' })).toBe('text');
  expect(await call('list_files', { pattern: '*', path: 'src' })).toBe('src/a');
});

test('the data folder is closed even inside the workspace', async () => {
  const dataIn = 'home/my [data] {1}';
  const files = { [`${dataIn}/token`]: 'private', 'home/mine': 'public', '.gitignore': '!home/**' };
  const { call, workspace } = await setUp(files, { dataIn });
  symlinkSync(dataIn, join(workspace, 'link'));
  for (const path of [dataIn, `${dataIn}/token`, `${dataIn}/new`, 'link/token']) {
    for (const tool of PATH_TOOLS) {
      expect(await failure(call(tool, { path, ...OTHER_ARGUMENTS }))).toContain('data folder');
    }
  }
  for (const path of ['.', 'home']) {
    expect(await call('list_files', { pattern: '{token,mine}', path })).toBe('home/mine');
    expect(await call('search_files', { pattern: 'private|public', path })).toBe('home/mine:1:public');
  }
  for (const path of ['output:../../token', 'output:..', 'output:']) {
    expect(await failure(call('read_file', { path }))).toContain('There is no output:');
  }
});
