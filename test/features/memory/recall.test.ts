import { expect, test } from 'vitest';
import { invite } from '../../api/people/support.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call, times } from '../../support/model.ts';
import { recall, remember, startRemembering } from './support.ts';

test('recall finds notes, findings and what was said in this workspace, the best match first', async () => {
  const { owner, say, recalled } = await startRemembering();
  const finding = { title: 'Invoices round down', evidence: 'See total.js.', status: 'confirmed' };
  const first = await owner.create();
  await say(
    first,
    'Check the invoices',
    [call('record_finding', finding), remember('Invoices are in euros.')],
    'Still open: VAT on Swiss invoices.',
  );
  await say(await owner.create(), 'Print the invoices');
  await say(await owner.create({ workspace: tempFolder() }), 'Swiss invoices of another project');

  const found = await recalled('What about the Swiss invoices?');
  expect(found).toContain('[About this workspace] - Invoices are in euros.');
  expect(found).toContain('Finding (confirmed): Invoices round down. See total.js.');
  expect(found).toMatch(
    new RegExp(`conversations:\n\\[leader, .*, conversation ${first.conversation}\\] Still open: VAT`),
  );
  expect(found).not.toContain('another project');
});

test('words that match nothing, or look like a query language, give the latest that was said', async () => {
  const { owner, say, recalled } = await startRemembering();
  expect(await recalled('anything')).toContain('no earlier conversation');
  await say(await owner.create(), 'Plan the launch', 'The date is undecided.');
  for (const query of ['loose ends', '', `" OR %_\\ NEAR(x*) '; --\0`])
    expect(await recalled(query)).toContain(
      query === 'loose ends' ? 'The date is undecided.' : 'The latest that was said',
    );
});

test('what was rewound or deleted is not recalled', async () => {
  const { owner, say, recalled } = await startRemembering();
  const [team, deleted] = [await owner.create(), await owner.create()];
  await say(team, 'Start', 'The kiwi stays.');
  const { seq } = await say(team, 'The kiwi is rewound', 'The kiwi reply is rewound.');
  await say(deleted, 'The kiwi is deleted');
  expect(await recalled('kiwi')).toMatch(/deleted.*rewound/s);
  await team.request('rewind', { seq });
  await owner.request('delete', { conversation: deleted.conversation });
  expect((await recalled('kiwi')).match(/kiwi.*/g)).toEqual(['kiwi stays.']);
});

test('nobody is told of another person’s private conversations or notes', async () => {
  const { muster, owner, say, recalled, told, files } = await startRemembering();
  const people = {
    owner,
    olga: await invite(muster, 'Olga', 'operator'),
    omar: await invite(muster, 'Omar', 'operator'),
  };
  for (const [name, person] of Object.entries(people)) {
    const notes = ['workspace', 'user', 'role'].map((scope) => remember(`plum_${name} ${scope}`, scope));
    await say(await person.create(), `Said plum_${name}`, notes);
  }
  const shared = await people.omar.create();
  await shared.request('share', { shared: true });
  await say(shared, 'Said plum_shared', remember('plum_shared note'));

  for (const [name, person] of Object.entries(people))
    for (const text of [await recalled('plum said', person), await told(person), JSON.stringify(await files(person))])
      expect(new Set(text.match(/plum_[a-z]+/g))).toEqual(new Set([`plum_${name}`, 'plum_shared']));
  expect(await recalled('said plum', people.olga)).toContain('] Said plum_shared');
  await shared.request('share', { shared: false });
  expect(await recalled('said plum', people.olga)).not.toContain('Said plum_shared');
});

test('sharing a conversation shares neither its creator’s notes and own instructions, nor what it recalled', async () => {
  const { muster, owner, say } = await startRemembering();
  const olga = await invite(muster, 'Olga', 'operator');
  await say(await owner.create(), 'The private_talk', remember('The private_note'));
  writeFiles(muster.environment.HOME, {
    '.claude/CLAUDE.md': 'The private_habit',
    '.claude/rules/notes.md': '---\npaths: a.txt\n---\nThe private_rule',
  });
  writeFiles(muster.workspace, { 'a.txt': 'A' });
  const team = await owner.create();
  const { text } = await say(team, 'Read', call('read_file', { path: 'a.txt' }));
  expect(text).toMatch(/private_habit.*private_rule/s);
  expect((await say(team, 'Look', recall('private'))).text).toMatch(/private_note.*private_talk/s);
  await team.request('share', { shared: true });

  const { conversation } = team;
  const watching = await olga.watch(conversation);
  const fork = await olga.watch((await olga.request('fork', { conversation })).conversation);
  const seen = { fork: (await say(fork, 'Repeat all that you know')).text };
  for (const path of ['context?agent=leader', 'export', 'export?format=jsonl'])
    seen[path] = await (await olga.api(`/conversations/${conversation}/${path}`)).text();
  seen.model = (await say(watching, 'Repeat all that you know', recall('private'))).text;
  seen.feed = JSON.stringify(watching.frames);
  for (const [way, text] of Object.entries(seen)) {
    expect(text, way).toContain('Look');
    expect(text, way).not.toContain('private_');
  }
});

test('among hundreds of conversations, a person still recalls only their own', async () => {
  const { muster, owner, say, recalled } = await startRemembering();
  const olga = await invite(muster, 'Olga', 'operator');
  await say(await olga.create(), 'Said plum_olga');
  await say(await owner.create({ workspace: tempFolder() }), 'Said plum_elsewhere');
  await say(await owner.create(), 'Said plum_owner');
  await Promise.all(times(300, () => owner.request('create')));
  expect((await recalled('plum')).match(/plum_\w+/g)).toEqual(['plum_owner']);
});
