import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invite } from '../../api/people/support.ts';
import { tempFolder } from '../../support/folders.ts';
import { startMuster, startTeam } from '../../support/muster.ts';

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const post = (mentions) => ({ method: 'POST', body: JSON.stringify({ mentions }) });

test('completion puts the likeliest file first, leaves out ignored and credential files, and learns of new ones', async () => {
  const names = ['price/index.ts', 'src/old-price.ts', 'src/Price.ts', 'print/ice.md', 'other.txt', 'Cafe\u0301.md'];
  const muster = await startMuster({
    files: { ...empty(...names, 'dist/price.js', 'price.pem'), '.gitignore': 'dist\n' },
  });
  const complete = async (query) => (await (await muster.api(`/files?${new URLSearchParams({ query })}`)).json()).paths;
  expect(await complete('price')).toEqual(['src/Price.ts', 'src/old-price.ts', 'price/index.ts', 'print/ice.md']);
  expect(await complete('./src/p')).toEqual(['src/Price.ts', 'src/old-price.ts']);
  expect(await complete('café')).toEqual(['Cafe\u0301.md']);
  expect(await complete('.*[')).toEqual([]);
  expect(await complete('')).toHaveLength(names.length + 1);
  expect((await muster.api(`/files?query=${'a'.repeat(201)}`)).status).toBe(400);

  writeFileSync(join(muster.workspace, 'zebra.txt'), '');
  await expect.poll(() => complete('zebra'), { timeout: 10_000 }).toEqual(['zebra.txt']);
});

test('a mention is found by its path or by an end that only one file has, and only if the file may be served', async () => {
  const { muster, team } = await startTeam({
    script: { leader: ['Done.'] },
    files: {
      ...empty('src/a.ts', 'src/index.ts', 'lib/index.ts', 'bin/test', 'out/b.png', '.env'),
      '.gitignore': 'out\n',
    },
  });
  const { workspace } = muster;
  writeFileSync(join(workspace, '../beside.txt'), '');
  symlinkSync('../beside.txt', join(workspace, 'leaves.txt'));
  symlinkSync('.env', join(workspace, 'settings.txt'));
  const files = {
    'src/a.ts': 'src/a.ts',
    'a.ts': 'src/a.ts',
    [`${workspace}/src/a.ts`]: 'src/a.ts',
    './src/../out/b.png': 'out/b.png',
  };
  const others = [
    'index.ts',
    'test',
    'src',
    'c.ts',
    '.env',
    'settings.txt',
    'leaves.txt',
    '../beside.txt',
    'a\0.ts',
    '',
  ];
  const response = await muster.api(
    `/conversations/${team.conversation}/files/find`,
    post([...Object.keys(files), ...others]),
  );
  expect(Object.fromEntries((await response.json()).map(({ mention, path }) => [mention, path]))).toEqual(files);
});

test('names and previews are only for those who may work in the workspace', async () => {
  const { muster, team } = await startTeam({
    script: { leader: ['Done.'] },
    files: { 'a.csv': 'a,b' },
  });
  const here = `/conversations/${team.conversation}`;
  const statuses = ({ api }) =>
    Promise.all(
      [
        api(`/files?${new URLSearchParams({ workspace: muster.workspace })}`),
        api(`${here}/files`),
        api(`${here}/files/find`, post(['a.csv'])),
        api(`${here}/document?path=a.csv&page=1`),
      ].map(async (response) => (await response).status),
    );
  const operator = await invite(muster, 'Olga', 'operator');
  expect(await statuses(operator)).toEqual([200, 404, 404, 404]);
  await team.request('share', { shared: true });
  expect(await statuses(operator)).toEqual([200, 200, 200, 200]);
  expect(await statuses(await invite(muster, 'Vera', 'viewer'))).toEqual([403, 403, 403, 403]);
  const elsewhere = await invite(muster, 'Elsa', 'operator', [tempFolder()]);
  expect(await statuses(elsewhere)).toEqual([403, 403, 403, 403]);
});
