import { expect, test } from 'vitest';
import { transcriptOf } from '../../../shared/transcript/transcript.ts';
import { prepareServers } from '../../platform/cluster/support.ts';
import { editDatabase } from '../../support/database.ts';
import { assign, times } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { watch } from '../../support/viewer.ts';
import { invite } from './support.ts';

const script = {
  leader: ({ last }) => (last.includes('Delegate') ? assign('Help.', { wait: true }) : 'Done.'),
  '*': () => 'Helped.',
};

/** Sends a message, waits for the work to end, and gives the message's `seq`. */
async function say(team, text) {
  const { message } = await team.send(text);
  const sent = await team.until(() => team.frames.find(({ event }) => event?.message === message));
  await team.until(() => team.state.state === 'idle' && team.events.length > sent.seq + 3);
  return sent.seq;
}

/** Gives the `seq` of the rewind. */
async function rewind(team, seq) {
  const { length } = team.state.rewinds;
  await team.request('rewind', { seq });
  return (await team.until(() => team.state.rewinds[length])).seq;
}

async function startShared() {
  const muster = await startMuster({ script });
  const team = await muster.create();
  await team.request('share', { shared: true });
  return { muster, team, id: team.conversation };
}

const titleOf = async (person, id) =>
  (await (await person.api('/conversations')).json()).conversations.find((listing) => listing.id === id).title;
const exportOf = async (person, id) => (await person.api(`/conversations/${id}/export?format=jsonl`)).text();
const rowsOf = ({ frames }) => transcriptOf(frames.filter(({ type }) => type === 'event')).rows;
const plain = (value) => JSON.parse(JSON.stringify(value));

test('whoever is not shown what was rewound still gets the right state and transcript, also after an undo', async () => {
  const { muster, team, id } = await startShared();
  const vera = await invite(muster, 'Vera', 'viewer');
  await say(team, 'First');
  const second = await say(team, 'Delegate the zebra');
  await team.request('configure', { permissions: 'ask' });
  const rewound = await rewind(team, second);
  await say(team, 'Delegate the yak');

  async function expectToSee(shown, hidden) {
    const hers = await vera.watch(id);
    await team.until(() => team.state.seq === hers.state.seq);
    expect(plain(hers.state)).toEqual(plain(team.state));
    expect(rowsOf(hers)).toEqual(rowsOf(team));
    const costs = await vera.get(`/conversations/${id}/costs`);
    expect(costs.usage).toEqual(team.state.usage);
    const found = async (word) => (await vera.get(`/search?q=${word}`)).hits.length > 0;
    for (const [word, expected] of [
      [shown, true],
      [hidden, false],
    ]) {
      expect(JSON.stringify(hers.frames).includes(word), word).toBe(expected);
      expect((await exportOf(vera, id)).includes(word), word).toBe(expected);
      expect(await found(word), word).toBe(expected);
    }
  }
  await expectToSee('yak', 'zebra');
  const tasksIn = ({ agents }) => agents.flatMap(({ tasks }) => tasks.map(({ task }) => task)).sort();
  expect(tasksIn(await (await muster.api(`/conversations/${id}/costs`)).json())).toEqual(['T1', 'T2']);
  expect(tasksIn(await vera.get(`/conversations/${id}/costs`))).toEqual(['T2']);
  await rewind(team, rewound);
  await expectToSee('zebra', 'yak');
});

test('an export or a fork without what was rewound goes on with new ids and all that was spent', async () => {
  const { muster, team, id } = await startShared();
  const olga = await invite(muster, 'Olga', 'operator');
  const rewound = await rewind(team, await say(team, 'Delegate the zebra'));
  await say(team, 'Delegate the yak');

  const imported = await muster.api('/conversations/import', { method: 'POST', body: await exportOf(olga, id) });
  for (const { conversation } of [await imported.json(), await olga.request('fork', { conversation: id })]) {
    const copy = await muster.watch(conversation);
    expect(copy.state).toMatchObject({ title: 'Delegate the yak', counts: team.state.counts, usage: team.state.usage });
    await say(copy, 'Delegate once more');
    const messages = copy.all('message.queued').map(({ message }) => message);
    expect(messages).toEqual([...new Set(messages)]);
    await rewind(copy, rewound);
    await say(copy, 'Go on');
    expect(JSON.stringify(copy.frames)).not.toContain('zebra');
  }
});

test('only the creator or an owner undoes a rewind, and a namesake who is a viewer is not the creator', async () => {
  const muster = await startMuster({ script });
  const [olga, otto] = [await invite(muster, 'Olga', 'operator'), await invite(muster, 'Otto', 'operator')];
  const team = await olga.create();
  const { conversation } = team;
  await team.request('share', { shared: true });
  await otto.request('rewind', { conversation, seq: await say(team, 'The zebra') });
  const { seq } = await team.until(() => team.state.rewinds[0]);
  expect(await otto.tries('rewind', { conversation, seq })).toBe('forbidden');
  expect(await exportOf(olga, conversation)).toContain('zebra');
  await rewind(team, await rewind(team, seq));

  await muster.api('/tokens/Olga', { method: 'DELETE' });
  expect(await exportOf(await invite(muster, 'Olga', 'viewer'), conversation)).not.toContain('zebra');
});

test('rewound texts do not crowd the others out of a search', async () => {
  const { muster, team } = await startShared();
  await say(team, 'zebra kept');
  const first = await say(team, 'zebra rewound');
  await Promise.all(times(50, () => team.send('zebra rewound')));
  await rewind(team, first);
  const { hits } = await (await invite(muster, 'Vera', 'viewer')).get('/search?q=zebra');
  expect(hits.map(({ excerpt }) => excerpt)).toEqual(['zebra kept']);
});

test('a title goes and comes back with its message, and one that a person gave stays', async () => {
  const { muster, team, id } = await startShared();
  const rewound = await rewind(team, await say(team, 'The zebra'));
  expect([team.state.title, await titleOf(muster, id)]).toEqual(['', '']);
  await say(team, 'The yak');
  expect([team.state.title, await titleOf(muster, id)]).toEqual(['The yak', 'The yak']);
  const undone = await rewind(team, rewound);
  expect([team.state.title, await titleOf(muster, id)]).toEqual(['The zebra', 'The zebra']);
  await team.request('rename', { title: 'Animals' });
  await rewind(team, undone);
  expect([team.state.title, await titleOf(muster, id)]).toEqual(['Animals', 'Animals']);
});

test('a conversation that an earlier Muster stored loses its rewound title, and withholds the same', async () => {
  const { muster, team, id } = await startShared();
  const vera = await invite(muster, 'Vera', 'viewer');
  await rewind(team, await say(team, 'The zebra'));
  await say(team, 'The yak');
  const other = await muster.create();
  await rewind(other, await rewind(other, await say(other, 'The emu')));
  const untouched = await muster.create();
  await say(untouched, 'The gnu');
  await muster.kill();
  await editDatabase(
    muster,
    `UPDATE events SET json = json_remove(json, '$.title');
     UPDATE conversations SET listing = json_remove(replace(listing, 'The yak', 'The zebra'), '$.rewinds')`,
  );
  await muster.start();

  expect((await vera.get('/search?q=zebra')).hits).toEqual([]);
  expect(await exportOf(vera, id)).not.toContain('zebra');
  expect((await watch(vera.connect(), id)).state.title).toBe('The yak');
  const fork = await team.request('fork');
  const ids = [id, fork.conversation, other.conversation, untouched.conversation];
  expect(await Promise.all(ids.map((each) => titleOf(muster, each)))).toEqual([
    'The yak',
    'The yak',
    'The emu',
    'The gnu',
  ]);
  await say(untouched, 'It goes on');
});

test('a server that does not hold the conversation withholds the same', async (context) => {
  const { add, workspace } = await prepareServers(context, { script });
  const holder = await add();
  const team = await holder.create();
  const { conversation } = team;
  await team.request('share', { shared: true });
  const seq = await rewind(team, await say(team, 'The zebra'));
  await say(team, 'The yak');

  const olga = await invite({ ...(await add()), api: holder.api }, 'Olga', 'operator', [workspace]);
  const answers = [
    (await olga.watch(conversation)).frames,
    await olga.request('history', { conversation, before: 1000 }),
    await olga.get('/search?q=The'),
    await exportOf(olga, conversation),
  ].map((answer) => JSON.stringify(answer));
  expect(answers.filter((answer) => answer.includes('zebra') || !answer.includes('yak'))).toEqual([]);
  expect((await olga.api(`/conversations/${conversation}/context?agent=leader&seq=${seq - 1}`)).status).toBe(403);
  expect(await olga.tries('rewind', { conversation, seq })).toBe('forbidden');
});
