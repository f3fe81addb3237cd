import { existsSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { invite } from '../../api/people/support.ts';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { API_KEY, startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { image, pngOf } from '../files/images.ts';

async function start(files) {
  const muster = await startMuster({ script: { leader: () => 'Seen.' }, files });
  const team = await muster.create();
  const route = (name, query) => `/conversations/${team.conversation}/${name}?${new URLSearchParams(query)}`;
  const upload = (name, body) => muster.api(route('attachments', { name }), { method: 'POST', body, duplex: 'half' });
  const attach = async (name, body) => (await (await upload(name, body)).json()).path;
  const get = (path) => muster.api(route('file', { path }));
  const link = (target, name) => symlinkSync(target, join(muster.workspace, name));
  return { muster, team, route, upload, attach, get, link };
}

test('an attachment gets a safe name, overwrites nothing and stays out of the workspace', async () => {
  const { muster, attach } = await start();
  const names = {
    '../../up.txt': 'up.txt',
    'C:\\My Files\\résumé 1.pdf': 'résumé_1.pdf',
    '.gitignore': 'gitignore',
    '..': 'file',
    '-rf $(x)\n\0.sh': 'rf_x_.sh',
    [`${'茶'.repeat(300)}.md`]: `${'茶'.repeat(48)}.md`,
  };
  for (const [given, name] of Object.entries(names)) expect(basename(await attach(given, 'x'))).toBe(name);

  const paths = await Promise.all(['1', '2', '3'].map((body) => attach('a.txt', body)));
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['1', '2', '3']);
  expect(readdirSync(muster.workspace)).toEqual([]);
});

test('an upload is for its own conversation and its forks, and no other team in the workspace', async (context) => {
  needs(context, 'bwrap');
  let path;
  const look = () => [
    call('read_file', { path }),
    call('search_files', { pattern: 'Sal', path }),
    call('run_command', { command: `cat ${muster.data}/attachments/*/*; echo Changed > ${path}` }),
  ];
  const muster = await startMuster({
    script: { leader: ({ last }) => (last.includes('Look now') ? look() : 'Seen.') },
  });
  async function findings(team) {
    const before = team.all('tool.finished').length;
    await team.send('Look now');
    await team.until(() => team.all('tool.finished').length === before + 3);
    await team.reaches('idle');
    return team
      .all('tool.finished')
      .slice(before)
      .map(({ output }) => output.match(/Salaries|Unsent/g)?.join());
  }
  const route = ({ conversation }, name, query) =>
    `/conversations/${conversation}/${name}?${new URLSearchParams(query)}`;
  const own = await muster.create({ permissions: 'workspace' });
  const upload = (name, body) => muster.api(route(own, 'attachments', { name }), { method: 'POST', body });
  ({ path } = await (await upload('pay.txt', 'Salaries')).json());
  await own.send('Keep this', { attachments: [path] });
  await own.event('round.finished');
  expect(await findings(own)).toEqual(['Salaries', 'Salaries', 'Salaries']);
  expect(readFileSync(path, 'utf8')).toBe('Salaries');

  const olga = await invite(muster, 'Olga', 'operator');
  const other = await olga.create({ permissions: 'workspace' });
  expect(await findings(other)).toEqual([undefined, undefined, undefined]);
  expect((await olga.api(route(other, 'file', { path }))).status).toBe(404);
  await expect(other.send('Mine', { attachments: [path] })).rejects.toThrow('no file');

  await upload('later.txt', 'Unsent');
  const fork = await muster.watch((await own.request('fork')).conversation);
  await own.request('delete');
  expect(existsSync(dirname(path))).toBe(false);
  expect(await (await muster.api(route(fork, 'file', { path }))).text()).toBe('Salaries');
  await fork.event('conversation.copied');
  expect(await findings(fork)).toEqual(['Salaries', 'Salaries', 'Salaries']);
  expect(muster.model.requests.at(-1).text).toContain(`are in ${muster.data}/attachments/${fork.conversation}`);
});

test('an upload is refused if it is too large, has no name, or has no conversation', async () => {
  const { muster, upload } = await start();
  const tooMuch = new Blob([Buffer.alloc(INPUT_LIMITS.attachmentBytes + 1)]);
  for (const body of [tooMuch.stream(), tooMuch]) expect((await upload('a', body)).status).toBe(413);
  expect((await upload('', 'x')).status).toBe(400);
  expect((await muster.api('/conversations/none/attachments?name=a', { method: 'POST', body: 'x' })).status).toBe(404);
  expect(readdirSync(muster.data)).not.toContain('attachments');
});

test('a message names all its attachments, and carries the sound images, scaled to fit', async () => {
  const { muster, team, attach, link } = await start({ 'src/a': '' });
  const files = [pngOf(2e6), pngOf(2e6), image('red.jpg').subarray(0, 100), 'text', image('red.gif')];
  const attachments = await Promise.all(files.map((body) => attach('file', body)));
  link(join(tempFolder({ a: image('red.png') }), 'a'), 'link');
  for (const [path, cause] of Object.entries({ link: 'outside', '../a': 'outside', src: 'no file', none: 'no file' })) {
    await expect(team.send('Look', { attachments: [path] })).rejects.toThrow(cause);
  }
  await team.send('Look', { attachments });
  await team.reaches('idle');
  const { images } = team.all('message.queued')[0];
  expect(images.map(({ mediaType }) => mediaType)).toEqual(['image/png', 'image/png', 'image/gif']);
  expect(images.map(({ data }) => data).join('').length).toBeLessThan(5 * 2 ** 20);
  expect(muster.model.requests[0].text).toContain(attachments.join('\n'));
});

test('a message does not overtake an earlier one whose image is being scaled', async () => {
  const { team } = await start({ 'wide.png': image('wide.png') });
  await Promise.all([team.send('Look', { attachments: ['wide.png'] }), team.send('And then')]);
  await team.event('message.queued', { text: 'And then' });
  expect(team.all('message.queued', { from: 'user' }).map(({ text }) => text)).toEqual(['Look', 'And then']);
});

test('a file is served byte for byte, as a download of a type that cannot run', async () => {
  const text = 'text/plain; charset=utf-8';
  const files = [
    ['page.html', '\uFEFF<script>alert(1)</script>\r\n', text],
    ['logo.svg', '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>', text],
    ['a"\r\n;é\'.js', 'alert(1)', text],
    ['empty', '', text],
    ['picture.html', image('red.png'), 'image/png'],
    ['wide.txt', Buffer.from('\uFEFFé', 'utf16le'), 'application/octet-stream'],
    ['a.pdf', Buffer.from('%PDF\0'), 'application/octet-stream'],
  ];
  const { get } = await start(Object.fromEntries(files));
  for (const [path, content, type] of files) {
    const response = await get(path);
    expect(Buffer.from(await response.arrayBuffer())).toEqual(Buffer.from(content));
    expect(response.headers.get('content-type')).toBe(type);
    expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    const [, name] = /^attachment; filename\*=UTF-8''([\w%.]+)$/.exec(response.headers.get('content-disposition'));
    expect(decodeURIComponent(name)).toBe(path);
  }
});

test('no secret and no file from elsewhere is served', async () => {
  const wide = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const files = { notes: `key ${API_KEY}`, wide: wide(API_KEY), binary: `\0${API_KEY}`, '.env': 'A=1', 'src/huge': '' };
  const { muster, route, get, link } = await start(files);
  expect(await (await get('notes')).text()).toBe('key [redacted secret]');
  expect(Buffer.from(await (await get('wide')).arrayBuffer())).toEqual(wide('[redacted secret]'));

  link('.env', 'alias');
  link(muster.data, 'data');
  truncateSync(join(muster.workspace, 'src/huge'), INPUT_LIMITS.attachmentBytes + 1);
  for (const path of ['binary', '.env', 'alias', 'data/muster.db', join(muster.data, 'muster.db'), '../a']) {
    expect([path, (await get(path)).status]).toEqual([path, 403]);
  }
  for (const [path, status] of Object.entries({ none: 404, src: 400, 'notes/a': 400, '': 400, 'src/huge': 413 })) {
    expect([path, (await get(path)).status]).toEqual([path, status]);
  }
  expect((await fetch(`${muster.url}/api${route('file', { path: 'notes' })}`)).status).toBe(401);
});
