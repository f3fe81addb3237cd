import { readdirSync, renameSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { assign, gate, hang, times } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { contents, read, run, startDoing, write } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

const names = times(300, (index) => `src/${String(index).padStart(3, '0')}`);
const files = Object.fromEntries(names.map((name) => [name, 'old\n']));
const CHANGE_ALL = 'for f in src/*; do echo new > $f; done; mkdir made; echo new > made/file';

/** Resolves when the server has been killed, as soon as it had replaced one of the first files. */
const killMidway = (muster) =>
  new Promise((resolve) => {
    const watcher = watch(join(muster.workspace, 'src'), (_, name) => {
      if (name !== '005') return;
      watcher.close();
      resolve(muster.kill());
    });
    onTestFinished(() => watcher.close());
  });

const versionsIn = (workspace) => new Set(names.map((name) => read(workspace, name)));

test('a rewind that a crash cuts short is taken back, and can be done again', async () => {
  const { muster, team, workspace } = await startDoing({ it: run(CHANGE_ALL), think: hang('Half') }, { files });
  const seq = await team.say('Please it');
  await team.begin('Please think');
  await team.streams('Half');
  const [before, changes] = [contents(workspace), await team.changes()];
  const all = [...names, 'made/file'];

  const killed = killMidway(muster);
  team.request('rewind', { seq, overwrite: all }).catch(() => {});
  await killed;
  expect(versionsIn(workspace).size).toBe(2);
  await muster.start();

  expect(contents(workspace)).toEqual(before);
  expect(await team.changes()).toEqual(changes);
  await team.event('conversation.state', { reason: 'A rewind could not be finished, so nothing was rewound.' });
  expect(team.all('conversation.rewound')).toEqual([]);
  expect((await team.rewind(seq, all)).restored).toHaveLength(all.length);
  expect(versionsIn(workspace)).toEqual(new Set(['old\n']));
});

test('a rewind whose event was stored stands after a crash, and can be undone', async () => {
  const { muster, team, workspace } = await startDoing({ it: run(CHANGE_ALL) }, { files });
  const seq = await team.say('Please it');
  const after = contents(workspace);
  team.request('rewind', { seq, overwrite: [...names, 'made/file'] }).catch(() => {});
  await team.event('conversation.rewound');
  await muster.restart();

  expect(versionsIn(workspace)).toEqual(new Set(['old\n']));
  expect((await team.rewind(team.state.rewinds[0].seq)).kept).toEqual([]);
  expect(contents(workspace)).toEqual(after);
});

test("a merge that a crash cuts short is finished, and is recorded as the team's", async () => {
  const until = gate();
  const { muster, team, workspace } = await startDoing(
    { it: assign('Work', { isolated: true }) },
    { files, script: { Worker_1: [run(CHANGE_ALL), { text: 'Changed.', until }] } },
  );
  await team.begin('Please it');
  const killed = killMidway(muster);
  until.open();
  await killed;
  expect(versionsIn(workspace).size).toBe(2);
  await muster.start();

  await team.event('message.queued', { kind: 'result' });
  expect(versionsIn(workspace)).toEqual(new Set(['new\n']));
  expect(readdirSync(join(workspace, 'src'))).toHaveLength(names.length);
  const changed = (await team.changes()).files;
  expect(changed.map(({ path }) => path)).toEqual(['made/file', ...names]);
  expect(changed.filter(({ contested }) => contested)).toEqual([]);
});

test('a rewind is refused whole when the workspace has been moved', async () => {
  const { team, workspace } = await startDoing({ it: write('a', 'new') });
  const seq = await team.say('Please it');
  renameSync(workspace, `${workspace}-moved`);
  onTestFinished(() => rmSync(`${workspace}-moved`, { recursive: true }));
  await expect(team.rewind(seq)).rejects.toThrow('has been moved');
  expect(team.all('conversation.rewound')).toEqual([]);
});
