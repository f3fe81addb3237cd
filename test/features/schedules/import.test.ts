import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSchedules, YEARLY } from './support.ts';

async function startOn(contentsFor) {
  const started = await startSchedules({ script: { leader: ['Caught up.'] } });
  const { muster } = started;
  const [file, contents] = [join(muster.data, 'schedules.json'), contentsFor(muster.workspace)];
  await muster.kill();
  writeFileSync(file, JSON.stringify(contents));
  await muster.start();
  return { ...started, file, contents };
}

test('schedules.json is imported whole, in its order, and once', async () => {
  const run = { id: 'r', dueAt: 1, startedAt: 2, endedAt: 3, conversation: 'c', state: 'done', summary: 'Fine' };
  const { muster, request, list, runsAre, file, contents } = await startOn((workspace) => {
    const usual = { ...YEARLY, workspace, permissions: 'ask', paused: false, runs: [] };
    const terms = { role: 'worker', workflow: 'notes', model: 'small', budget: { tokens: 5, usd: 0.5 } };
    const schedules = [
      { ...usual, id: 'z', nextAt: 1 },
      { ...usual, ...terms, id: 'a', paused: true, nextAt: 7, runs: [{ ...run, unread: true }] },
      { ...usual, id: 'm', name: 'Größe' },
    ];
    return { format: 1, schedules };
  });
  expect(await runsAre('done')).toMatchObject([{ dueAt: 1, summary: 'Caught up.' }]);
  expect((await list()).slice(1)).toEqual(contents.schedules.slice(1));
  expect(existsSync(file)).toBe(false);

  // A crash may come between the import and the renaming.
  await muster.kill();
  writeFileSync(file, readFileSync(`${file}.imported`));
  await muster.start();
  await runsAre('done');
  await request('DELETE', '/a');
  await muster.restart();
  expect((await list()).map(({ id }) => id)).toEqual(['z', 'm']);
  expect(muster.model.requests).toHaveLength(1);
});

test('a file of a later format is reported and left alone', async () => {
  const { create, file, contents } = await startOn(() => ({ format: 2, schedules: [] }));
  expect((await create()).error.message).toContain('another version of Muster');
  expect(readFileSync(file, 'utf8')).toBe(JSON.stringify(contents));
});
