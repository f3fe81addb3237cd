// A word is planted in each thing that was not shared, and then looked for in everything that the server will say.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, gate, hang } from '../../support/model.ts';
import { startMuster, TOKEN } from '../../support/muster.ts';
import { askEveryRoute, COMMAND_TYPES, sendEveryCommand } from './everything.ts';
import { bearer, invite } from './support.ts';

const REWOUND = ['message', 'thought', 'reply', 'task', 'result', 'finding', 'output', 'name', 'content'].map(
  (what) => `rewound_${what}`,
);
const PRIVATE = ['private_message', 'private_reply'];
/** An operator can open any ordinary file in a workspace of theirs. */
const FILES = ['notes_name', 'notes_content', 'neighbour_name', 'neighbour_content'];
const PATHS = ['rewound_name.txt', 'notes_name.txt', 'neighbour_name.txt', 'shared.txt'];
const READING = ['subscribe', 'history', 'watch'];

const STEPS = {
  rewound_message: [
    { reasoning: 'rewound_thought' },
    call('write_file', { path: 'rewound_name.txt', content: 'rewound_content\n' }),
    call('run_command', { command: 'echo rewound_output' }),
    call('record_finding', { title: 'rewound_finding', evidence: 'Here.', status: 'confirmed' }),
    assign('rewound_task', { wait: true }),
  ],
  'Start the server': [
    call('write_file', { path: 'shared.txt', content: 'shared_content\n' }),
    call('run_command', { command: 'sleep 600', background: true }),
  ],
  private_message: ['private_reply', call('write_file', { path: 'neighbour_name.txt', content: 'neighbour_content' })],
  'Read the saved output': call('read_file', { path: 'output:C1-2' }),
};
const script = {
  leader: ({ last, text }) =>
    Object.entries(STEPS).find(([words]) => last.includes(words))?.[1] ??
    (text.includes('rewound_message') ? 'rewound_reply' : 'Done.'),
  '*': () => 'rewound_result',
};

const wordsIn = (answers, words) => words.filter((word) => answers.some(([, answer]) => answer.includes(word)));
const leaksIn = (answers, words) =>
  answers.flatMap((answer) => wordsIn([answer], words).map((word) => `${word} in ${answer[0]}`));

test('no route, command or frame shows a viewer or an operator what was not shared', async () => {
  const muster = await startMuster({ script });
  const owner = bearer(muster, TOKEN);
  const people = [
    [await invite(muster, 'Vera', 'viewer'), [...REWOUND, ...PRIVATE, ...FILES]],
    [await invite(muster, 'Elsa', 'operator', [muster.roleFolder]), [...REWOUND, ...PRIVATE, ...FILES]],
    [await invite(muster, 'Olga', 'operator'), [...REWOUND, ...PRIVATE]],
  ];
  const [team, neighbour] = [await muster.create(), await muster.create()];
  await team.send('rewound_message');
  await team.event('round.finished', { text: 'rewound_reply' });
  await team.reaches('idle');
  await team.request('rewind', { seq: team.events.findIndex(({ type }) => type === 'message.queued') + 1 });
  await team.request('share', { shared: true });
  const watching = await Promise.all(people.map(([person]) => person.watch(team.conversation)));
  await team.send('Start the server');
  await team.event('tool.finished', { job: 'background' });
  await team.event('round.finished', { text: 'Done.' });
  writeFileSync(join(muster.workspace, 'notes_name.txt'), 'notes_content');
  await neighbour.send('private_message');
  await neighbour.event('round.finished', { text: 'Done.' });
  expect(existsSync(join(muster.workspace, 'neighbour_name.txt'))).toBe(true);

  const ids = [team.conversation, neighbour.conversation];
  // The user's messages, the rewind, and the replies that it took away. The latest come first.
  const isTurningPoint = ({ type, from, text }) =>
    type === 'conversation.rewound' || from === 'user' || text === 'rewound_reply' || text === 'rewound_result';
  const seqs = team.events.flatMap((event, index) => (isTurningPoint(event) ? index + 1 : [])).reverse();
  const values = {
    id: ids,
    conversation: ids,
    seq: [undefined, ...seqs],
    after: [undefined, 0, 5],
    before: [1000, 10],
    q: ['rewound', 'private', 'e'],
    path: PATHS,
    format: [undefined, 'markdown', 'jsonl', 'json'],
    agent: ['leader', 'Worker_1'],
    role: ['team-leader', 'worker'],
    model: [undefined, 'unknown'],
    workflow: [undefined],
    workspace: [undefined, muster.workspace],
    kind: ['role'],
    scope: ['workspace'],
    name: ['upload.txt'],
    as: [undefined, 'preview'],
    review: [undefined, true],
    counts: [undefined],
    brief: [undefined],
    file: [undefined],
    page: [undefined],
    query: [''],
    wait: [undefined],
    preview: ['none'],
    text: ['Read the saved output'],
    message: ['M1'],
    approval: ['A1'],
    allow: [true],
    call: ['C1-2'],
    title: ['Ours'],
    shared: [true],
  };
  const read = async (person, more, methods) => [
    ...(await askEveryRoute(muster, person, { ...values, ...more }, methods)),
    ...(await sendEveryCommand(muster, person, { ...values, ...more }, READING)),
  ];

  const planted = [...REWOUND, ...PRIVATE, ...FILES];
  expect(wordsIn(await read(owner, {}, ['GET']), planted)).toEqual(planted);
  for (const [person, words] of people) {
    const answers = await read(person);
    expect(wordsIn(answers, ['shared_content'])).toHaveLength(1);
    expect.soft(leaksIn(answers, words), person.name).toEqual([]);
  }

  // Then what changes things: forks, an agent that is asked for old output, rewinds and an undo.
  const last = ['stop', 'rewind'];
  const acting = COMMAND_TYPES.filter((type) => ![...READING, ...last].includes(type));
  for (const [index, [person, words]] of people.entries()) {
    const answers = await sendEveryCommand(muster, person, values, acting);
    if (person.name === 'Olga') await team.event('tool.finished', { tool: 'read_file' });
    answers.push(...(await sendEveryCommand(muster, person, values, last)));
    const theirs = (await person.get('/conversations')).conversations.map(({ id }) => id);
    answers.push(...(await read(person, { id: theirs, conversation: theirs, seq: [undefined] }, ['GET'])));
    answers.push(['the feed', JSON.stringify(watching[index].frames)]);
    expect.soft(leaksIn(answers, words), person.name).toEqual([]);
  }
});

test("the diff that a reviewer is handed does not show a viewer the owner's edits", async () => {
  const saved = gate();
  const muster = await startMuster({
    script: {
      leader: [call('write_file', { path: 'poem.txt', content: 'Rain\n' }), { text: 'Done.', until: saved }],
      'Goal Reviewer_1': [hang('Reading.')],
    },
  });
  const vera = await invite(muster, 'Vera', 'viewer');
  const team = await muster.create();
  await team.request('share', { shared: true });
  const hers = await vera.watch(team.conversation);
  await team.send('/goal There is a poem');
  await team.streams('Done.');
  writeFileSync(join(muster.workspace, 'poem.txt'), 'Rain\nnotes_content\n');
  saved.open();
  await Promise.all([team.streams('Reading.'), hers.streams('Reading.')]);

  const paths = ['export?format=jsonl', 'context?agent=Goal Reviewer_1'];
  async function finds(person, { frames }) {
    const texts = paths.map(async (path) => (await person.api(`/conversations/${team.conversation}/${path}`)).text());
    return [JSON.stringify(frames), ...(await Promise.all(texts))].map((text) => text.includes('notes_content'));
  }
  expect(await finds(muster, team)).toEqual([true, true, true]);
  expect(await finds(vera, hers)).toEqual([false, false, false]);
});
