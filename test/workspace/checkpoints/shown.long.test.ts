import { beforeEach, expect, test } from 'vitest';
import { invite } from '../../api/people/support.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { edit, isWaiting, run, startDoing, waitIn, write } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

/** All that Changes gives this person, since any event, for the listed files and for `guesses`. */
async function allChanges(person, team, guesses) {
  const route = `/conversations/${team.conversation}`;
  const answers = [];
  for (let seq = 0; seq <= team.state.seq; seq++) {
    const changes = await person.get(`${route}/changes?seq=${seq}`);
    answers.push(changes);
    for (const path of new Set([...changes.files.map((file) => file.path), ...guesses]))
      answers.push((await person.get(`${route}/diff?seq=${seq}&path=${path}`)).diff);
  }
  return JSON.stringify(answers);
}

test.for([true, false])(
  'a viewer gets neither the name nor the content of what others save during a command (background: %s)',
  async (background) => {
    const signals = tempFolder();
    const { muster, team, create, workspace } = await startDoing(
      {
        work: [write('team.txt', 'by the team\n'), write('both.txt', 'draft\n'), run(waitIn(signals), { background })],
        other: write('private-output.txt', 'private result\n'),
      },
      { files: { '.gitignore': '*.log\n' } },
    );
    await team.request('share', { shared: true });
    const [viewer, operator] = [await invite(muster, 'Vera', 'viewer'), await invite(muster, 'Otto', 'operator')];
    await team.begin('Please work');
    await isWaiting(team);
    writeFiles(workspace, {
      'private-notes.txt': 'private thought\n',
      'private.log': 'x',
      'both.txt': 'private edit\n',
    });
    await (await create()).say('Please other');
    if (!background) {
      writeFiles(signals, { go: '' });
      await team.event('tool.finished', { tool: 'run_command' });
    }

    const seen = await allChanges(viewer, team, ['private-notes.txt', 'private-output.txt', 'both.txt']);
    expect(seen).not.toContain('private');
    expect(seen).toContain('+by the team');
    const route = `/conversations/${team.conversation}/changes`;
    expect((await viewer.get(route)).unlisted).toEqual([expect.stringContaining('not certain')]);
    expect((await operator.get(route)).files.map(({ path }) => path)).toContain('private-notes.txt');
  },
);

test('changes that were rewound are shown only to the creator and the owners', async () => {
  const { muster, team, workspace } = await startDoing(
    {
      first: edit('a', 'old', 'lasting'),
      second: [edit('a', 'lasting', 'regret'), write('regret-made', 'regret\n'), write('regret-kept', 'regret\n')],
      third: write('b', 'later\n'),
    },
    { files: { a: 'old\n' } },
  );
  await team.request('share', { shared: true });
  await team.say('Please first');
  const seq = await team.say('Please second');
  writeFiles(workspace, { 'regret-kept': 'regret, edited\n' });
  const rewound = await team.rewind(seq);
  await team.say('Please third');

  for (const access of ['viewer', 'operator']) {
    const seen = await allChanges(await invite(muster, access, access), team, ['regret-made']);
    expect(seen).not.toContain('regret');
    expect(seen).toContain('+lasting');
    expect(seen).toContain('+later');
  }
  expect((await team.changes(rewound.seq)).files.map(({ path }) => path)).toEqual(['a', 'b', 'regret-made']);
});

test("a viewer's diff has only the lines that the team changed", async () => {
  const { muster, team } = await startDoing(
    { work: edit('notes.txt', 'title', 'heading') },
    { files: { 'notes.txt': 'private above\ntitle\nprivate below\n' } },
  );
  await team.request('share', { shared: true });
  await team.say('Please work');
  const seen = await allChanges(await invite(muster, 'Vera', 'viewer'), team, []);
  expect(seen).toContain('+heading');
  expect(seen).not.toContain('private');
});
