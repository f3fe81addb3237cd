import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { StaleJournal } from '../../../server/team/ports.ts';
import { times } from '../../support/model.ts';
import { freshDatabase } from '../../support/postgres.ts';
import { listing, open, readAll, said, say, sqliteIn } from './stores.ts';

const AWKWARD = [
  'nul \0 here',
  'half \ud83d pair',
  '"quoted" \\ {a,b} NULL',
  "'; DROP TABLE events; -- $1",
  '潮汐 🌊\r\n',
];

describe.for([
  ['SQLite', async () => sqliteIn()],
  ['PostgreSQL', async (context) => ({ url: await freshDatabase(context) })],
])('%s', ([, newPlace]) => {
  const fresh = async (context) => open(await newPlace(context));
  const found = async (store, words) => (await store.search(words)).map(({ conversation, seq }) => conversation + seq);

  test('entries and listings come back exactly, also after reopening', async (context) => {
    const place = await newPlace(context);
    const first = await open(place);
    const named = listing('a', { title: AWKWARD.join() });
    await say(first, 'a', 0, 'one');
    await first.append(named, 1, said(1, ...AWKWARD));
    await first.close();
    await expect(first.list()).rejects.toThrow('closed');

    const store = await open(place);
    expect(await store.read('a', 0, 100)).toEqual(said(0, 'one', ...AWKWARD));
    expect(await store.read('a', 2, 2)).toEqual(said(2, ...AWKWARD.slice(1, 3)));
    expect(await store.read('a', Number.MAX_SAFE_INTEGER, 1)).toEqual([]);
    expect(await store.find('a')).toEqual(named);
    for (const id of ['A', '', '%', ...AWKWARD, 'a\0'])
      expect([await store.find(id), await store.read(id, 0, 1), await store.delete(id)]).toEqual([
        undefined,
        [],
        false,
      ]);
  });

  test('a listing without rewinds is not shared until opening the store has upgraded it', async (context) => {
    const place = await newPlace(context);
    const first = await open(place);
    const outdated = (id) => listing(id, { title: '"rewinds":[]', shared: true, rewinds: undefined });
    await first.append(outdated('a'), 0, said(0, 'one'));
    await first.append(outdated('damaged'), 0, [{ seq: 1, at: 1, json: '{"type":"conversation.rewound",' }]);
    expect((await first.list()).map(({ shared }) => shared)).toEqual([undefined, undefined]);

    const [store] = await Promise.all([open(place), ...(place.url ? [open(place)] : [])]);
    expect(await store.find('a')).toEqual({ ...outdated('a'), rewinds: [] });
    expect(await store.find('damaged')).toEqual({ ...outdated('damaged'), shared: undefined });
  });

  test('a stale append stores nothing, and harms no other of its group', async (context) => {
    const store = await fresh(context);
    await say(store, 'a', 0, 'one', 'two');
    const outcomes = await Promise.allSettled([
      say(store, 'first', 0, 'x'),
      say(store, 'a', 0, 'again'),
      say(store, 'a', 1, 'behind'),
      say(store, 'a', 3, 'ahead'),
      say(store, 'absent', 1, 'x'),
      say(store, 'b', 0, 'x'),
      say(store, 'a', 2, 'three'),
      say(store, 'a', 2, 'three'),
      say(store, 'a', 3, 'four'),
    ]);
    expect(outcomes.map(({ reason }) => (reason instanceof StaleJournal ? 'x' : (reason ?? '.'))).join('')).toBe(
      '.xxxx..x.',
    );
    expect(await readAll(store, 'a')).toEqual(said(0, 'one', 'two', 'three', 'four'));
    expect(await store.find('absent')).toBeUndefined();
  });

  test('a page of large entries is short but never empty', async (context) => {
    const store = await fresh(context);
    const texts = ['x'.repeat(3_000_000), ...times(5, () => 'y'.repeat(600_000))];
    await say(store, 'a', 0, ...texts);
    expect(await store.read('a', 0, 100)).toHaveLength(1);
    expect(await store.read('a', 1, 100)).toHaveLength(2);
    expect(await readAll(store, 'a')).toEqual(said(0, ...texts));
  });

  test('the list is newest first', async (context) => {
    const store = await fresh(context);
    expect(await store.list()).toEqual([]);
    const listings = [2, 3, 1].map((updatedAt) => listing(`c${updatedAt}`, { updatedAt }));
    await Promise.all(listings.map((each) => store.append(each, 0, said(0, 'x'))));
    expect(await store.list()).toEqual([listings[1], listings[0], listings[2]]);
  });

  test('a snapshot replaces the last, and is only for its build and a conversation that exists', async (context) => {
    const place = await newPlace(context);
    const store = await open(place);
    const bytes = Uint8Array.from(times(256, (byte) => byte));
    await say(store, 'a', 0, 'x');
    for (const snapshot of [Uint8Array.of(1), bytes.subarray(0, 200)]) await store.saveSnapshot('a', snapshot);
    await store.saveSnapshot('absent', bytes);
    expect(await store.loadSnapshot('a')).toEqual(bytes.slice(0, 200));
    expect(await store.loadSnapshot('absent')).toBeUndefined();
    expect(await (await open(place, 'two')).loadSnapshot('a')).toBeUndefined();
  });

  test('a record changes only from the version that its writer saw', async (context) => {
    const store = await fresh(context);
    const json = JSON.stringify(AWKWARD);
    for (const id of ['b', 'é', 'B', '_']) expect(await store.putRecord('kind', id, '{}', 0)).toBe(true);
    expect(await store.putRecord('other', 'b', '1', 0)).toBe(true);
    for (const [id, version] of [
      ['b', 0],
      ['b', 2],
      ['absent', 1],
    ])
      expect(await store.putRecord('kind', id, '2', version)).toBe(false);
    const rivals = await Promise.all(times(5, () => store.putRecord('kind', 'b', json, 1)));
    expect(rivals.filter(Boolean)).toHaveLength(1);
    expect([await store.removeRecord('kind', '_'), await store.removeRecord('kind', '_')]).toEqual([true, false]);
    expect(await store.record('kind', 'b')).toEqual({ id: 'b', version: 2, json });
    expect(await store.record('kind', '_')).toBeUndefined();
    expect(await store.records('kind')).toEqual([
      { id: 'B', version: 1, json: '{}' },
      { id: 'b', version: 2, json },
      { id: 'é', version: 1, json: '{}' },
    ]);
  });

  test('search finds parts of words in any case and script, and takes the query as text', async (context) => {
    const store = await fresh(context);
    await say(store, 'a', 0, 'Die ÜBERPRÜFUNG of 潮汐记录', 'ΟΔΟΣ İstanbul Да', '100% a_b c\\d [x]*', ...AWKWARD);
    for (const [words, hits] of Object.entries({
      'prüf DIE': ['a1'],
      潮汐: ['a8', 'a1'],
      汐记录: ['a1'],
      'οδος οδοσ istanbul да': ['a2'],
      '%': ['a3'],
      _: ['a3'],
      'c\\d [x]*': ['a3'],
      'nul\0here': ['a4'],
      '\ud83d': ['a5'],
      '"quoted"': ['a6'],
      '🌊': ['a8'],
      'die missing': [],
      'die OR of': [],
      ' ': [],
    }))
      expect(await found(store, words), words).toEqual(hits);
    expect(await store.search('überp')).toEqual([
      { conversation: 'a', title: 'About a', seq: 1, excerpt: 'Die ÜBERPRÜFUNG of 潮汐记录' },
    ]);
  });

  test('search agrees with a plain scan', async (context) => {
    const store = await fresh(context);
    const text = (maxLength) =>
      fc.string({ unit: fc.constantFrom(...'aAbЯя潮%_\\"*. 🌊'), minLength: 1, maxLength, size: 'max' });
    const texts = fc.sample(text(60), { seed: 1, numRuns: 50 });
    await say(store, 'a', 0, ...texts);
    for (const query of fc.sample(text(5), { seed: 2, numRuns: 150 }).filter((each) => each.trim())) {
      const holds = (each) => query.split(' ').every((word) => each.toLowerCase().includes(word.toLowerCase()));
      const hits = texts.flatMap((each, index) => (holds(each) ? `a${index + 1}` : []));
      expect(await found(store, query), query).toEqual(hits.reverse());
    }
  });

  test('search catches up with long and many conversations, and gives the newest 50', async (context) => {
    const store = await fresh(context);
    await say(store, 'long', 0, ...times(2500, (index) => `line ${index + 1}.`));
    await Promise.all(times(230, (index) => say(store, `c${index}-`, 0, `note ${index}.`)));
    expect(await found(store, 'line')).toEqual(times(50, (index) => `long${2500 - index}`));
    for (const seq of [1000, 1001, 2001]) expect(await found(store, `${seq}.`)).toEqual([`long${seq}`]);
    for (const index of times(130, (each) => each + 100))
      expect(await found(store, `note ${index}.`)).toEqual([`c${index}-1`]);
    await say(store, 'c0-', 1, 'later');
    expect(await found(store, 'later')).toEqual(['c0-2']);
  });

  test('a search among some conversations finds theirs, however many newer hits the others have', async (context) => {
    const store = await fresh(context);
    for (const id of ['a', 'b']) await say(store, id, 0, 'word');
    await say(store, 'busy', 0, ...times(60, () => 'word'));
    const among = async (...ids) => (await store.search('word', ids)).map(({ conversation }) => conversation);
    expect(await among('a', 'b', 'absent')).toEqual(['b', 'a']);
    expect(await among()).toEqual([]);
    expect(await among('%', 'A', '"')).toEqual([]);
  });

  test('a delete takes all of one conversation, and fences its writer', async (context) => {
    const store = await fresh(context);
    await say(store, 'kept', 0, 'word');
    await say(store, 'gone', 0, ...times(1200, () => 'word'));
    await store.saveSnapshot('gone', Uint8Array.of(1));
    await store.search('word');
    const [deleted] = await Promise.all([store.delete('gone'), store.search('word')]);
    expect([deleted, await store.delete('gone')]).toEqual([true, false]);
    await expect(say(store, 'gone', 1200, 'late')).rejects.toThrow(StaleJournal);
    expect([await readAll(store, 'gone'), await store.loadSnapshot('gone')]).toEqual([[], undefined]);
    expect(await store.list()).toEqual([listing('kept')]);
    await say(store, 'gone', 0, 'a new word');
    expect(await found(store, 'word')).toEqual(['gone1', 'kept1']);
  });
});
