import { expect, onTestFinished, test, vi } from 'vitest';
import { StaleJournal } from '../../../server/team/ports.ts';
import { times } from '../../support/model.ts';
import { freshDatabase, query, startPostgres } from '../../support/postgres.ts';
import { startProxy } from '../../support/postgres-proxy.ts';
import { open, readAll, said, say } from './stores.ts';

const twoStores = async (context) => {
  const url = await freshDatabase(context);
  return { url, stores: await Promise.all([open({ url }), open({ url })]) };
};

/** `store` goes through the proxy, and `direct` does not. */
async function behindProxy(context) {
  const url = await freshDatabase(context);
  const proxy = await startProxy(url);
  return { proxy, store: await open({ url: proxy.url }), direct: await open({ url }) };
}

test('several stores open an empty database at once, and one wins each append', async (context) => {
  const url = await freshDatabase(context);
  const stores = await Promise.all(times(6, () => open({ url })));
  expect(await query(url, 'SELECT version FROM muster.format')).toEqual([{ version: 1 }]);
  const ids = times(10, (index) => `c${index}`);
  for (const after of [0, 1]) {
    const attempt = (store, index) => (id) =>
      say(store, id, after, `From ${index}`).then(
        () => [[id, `From ${index}`]],
        (error) => (error instanceof StaleJournal ? [] : Promise.reject(error)),
      );
    // In opposite orders, which would deadlock groups that took their rows as they came.
    const attempts = stores.flatMap((store, index) => (index % 2 ? ids.toReversed() : ids).map(attempt(store, index)));
    const won = (await Promise.all(attempts)).flat();
    expect(won.map(([id]) => id).sort()).toEqual(ids);
    for (const [id, text] of won) expect(await stores[0].read(id, after, 10)).toEqual(said(after, text));
  }
});

test('appends outlast a restart and a crash of PostgreSQL, and each is stored once', async (context) => {
  const postgres = await startPostgres(context);
  await query(postgres.url, `ALTER DATABASE ${new URL(postgres.url).pathname.slice(1)} SET synchronous_commit = off`);
  const store = await open(postgres);
  const acknowledged = times(5, () => 0);
  let writing = true;
  const writers = acknowledged.map(async (_, index) => {
    for (; writing; acknowledged[index]++) await say(store, `c${index}`, acknowledged[index], `${acknowledged[index]}`);
  });
  const progress = () => {
    const from = Math.max(...acknowledged);
    return expect.poll(() => Math.min(...acknowledged)).toBeGreaterThan(from + 2);
  };
  for (const mode of ['fast', 'immediate']) {
    await progress();
    await postgres.restart(mode);
  }
  await progress();
  writing = false;
  await Promise.all(writers);
  for (const [index, count] of acknowledged.entries())
    expect(await readAll(store, `c${index}`)).toEqual(said(0, ...times(count, String)));
});

test('a commit whose answer is lost succeeds, once', async (context) => {
  const { proxy, store } = await behindProxy(context);
  const losing = async (words, change) => (await Promise.all([proxy.cutAfter(words), change()]))[1];
  await losing('First', () => say(store, 'journal', 0, 'First'));
  await losing('Second', () => say(store, 'journal', 1, 'Second', 'Third'));
  expect(await readAll(store, 'journal')).toEqual(said(0, 'First', 'Second', 'Third'));
  for (const version of [0, 1])
    expect(await losing('tidy', () => store.putRecord('kind', 'tidy', `${version}`, version))).toBe(true);
  expect(await store.records('kind')).toEqual([{ id: 'tidy', version: 2, json: '1' }]);
  expect(await losing('tidy', () => store.removeRecord('kind', 'tidy'))).toBe(true);
  expect(await losing('journal', () => store.delete('journal'))).toBe(true);
});

test('a refusal whose answer is lost is still a refusal', async (context) => {
  const { proxy, store, direct } = await behindProxy(context);
  await say(direct, 'a', 0, 'Shared', 'Theirs');
  await direct.putRecord('kind', 'a', '"Theirs"', 0);
  await Promise.all([
    proxy.cutAfter('Mine'),
    expect(say(store, 'a', 0, 'Shared', 'Mine')).rejects.toThrow(StaleJournal),
  ]);
  await Promise.all([proxy.cutAfter('Mine'), expect(store.putRecord('kind', 'a', '"Mine"', 0)).resolves.toBe(false)]);
  expect(await readAll(store, 'a')).toEqual(said(0, 'Shared', 'Theirs'));
});

test('a connection that falls silent holds up commits only for a while', async (context) => {
  const { proxy, store } = await behindProxy(context);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const muted = proxy.muteAfter('Unanswered');
  const appends = Promise.all([say(store, 'a', 0, 'Unanswered'), say(store, 'b', 0, 'Behind it')]);
  await muted;
  vi.advanceTimersByTime(15_000);
  await appends;
  expect(await readAll(store, 'a')).toEqual(said(0, 'Unanswered'));
});

test('a database or an event of a newer format is refused, and left as it was', async (context) => {
  const { url, stores } = await twoStores(context);
  await say(stores[0], 'a', 0, 'x');
  await query(url, 'UPDATE muster.events SET format = 99; UPDATE muster.format SET version = 99');
  await expect(stores[1].read('a', 0, 1)).rejects.toThrow('format 99, from a newer Muster');
  await expect(open({ url })).rejects.toThrow('format 99, from a newer Muster');
  expect(await query(url, 'SELECT version, format FROM muster.format, muster.events')).toEqual([
    { version: 99, format: 99 },
  ]);
});

test('a database that is not in UTF8 is refused', async (context) => {
  const url = await freshDatabase(context);
  await query(url, `CREATE DATABASE ${new URL(url).pathname.slice(1)}_l ENCODING LATIN1 TEMPLATE template0`);
  await expect(open({ url: `${url}_l` })).rejects.toThrow('its encoding is LATIN1');
});

test('searches and deletes on two servers at once fail nothing, and leave no row behind', async (context) => {
  const { url, stores } = await twoStores(context);
  await say(stores[0], 'kept', 0, 'A rare word');
  for (let pass = 0; pass < 4; pass++) {
    const ids = times(10, (index) => `gone${pass}-${index}`);
    await Promise.all(ids.map((id) => say(stores[0], id, 0, ...times(60, () => 'A word'))));
    const deleteAll = async () => {
      for (const id of ids) expect(await stores[pass % 2].delete(id)).toBe(true);
    };
    const [, ...searches] = await Promise.all([deleteAll(), ...stores.map((store) => store.search('rare'))]);
    expect(searches).toMatchObject(times(2, () => [{ conversation: 'kept' }]));
  }
  for (const table of ['events', 'texts', 'indexed'])
    expect(await query(url, `SELECT conversation FROM muster.${table}`)).toEqual([{ conversation: 'kept' }]);
});
