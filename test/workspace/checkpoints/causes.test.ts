import { beforeEach, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { assign, hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { driving, run, startDoing, waitIn, write } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

const copies = {
  fork: async ({ team }) => (await team.request('fork')).conversation,
  async import({ muster, team }) {
    const body = await (await muster.api(`/conversations/${team.conversation}/export?format=jsonl`)).text();
    return (await (await muster.api('/conversations/import', { method: 'POST', body })).json()).conversation;
  },
};
const serving = () => startDoing({ serve: run(waitIn(tempFolder()), { background: true }) });
const endOfJob = async (team) => (await team.event('message.queued', { kind: 'notice' })).text;

test.for(['fork', 'import'])('a background command that a copy lacks is not blamed on a restart (%s)', async (how) => {
  const place = await serving();
  await place.team.say('Please serve');
  const copy = await place.muster.watch(await copies[how](place));
  expect(await endOfJob(copy)).toContain('forked or imported');
  expect(copy.all('conversation.recovered')).toEqual([]);
});

test('a background command that a rewind ends is not blamed on a restart', async () => {
  const { team } = await serving();
  await team.say('Please serve');
  const { seq } = await team.rewind(await team.say('Hello'));
  await team.until(() => team.frames.some((frame) => frame.seq > seq && frame.event?.kind === 'notice'));
  expect(team.all('message.queued').at(-1).text).toContain('the conversation was rewound');
});

test('the preview of a rewind names all that its reply says will stay', async () => {
  const { muster, team } = await startDoing(
    { it: write('a', '1'), isolate: assign('Work', { isolated: true }) },
    { script: { Worker_1: () => hang('Half') } },
  );
  const first = await team.say('Please it');
  const fork = driving(muster, await muster.watch((await team.request('fork')).conversation));
  await team.begin('Please isolate');
  await team.streams('Half');
  const during = await team.begin('Hello');

  for (const [conversation, seq, words] of [
    [fork, first, 'forked or imported'],
    [team, during, 'isolated checkout of Worker_1'],
  ]) {
    const { unrestorable } = await conversation.changes(seq);
    expect(unrestorable).toEqual([expect.stringContaining(words)]);
    expect((await conversation.rewind(seq)).unrestorable).toEqual(unrestorable);
  }
});
