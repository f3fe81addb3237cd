import { expect, test } from 'vitest';
import { tempFolder } from '../test/support/folders.ts';
import { call, times } from '../test/support/model.ts';
import { freshDatabase, query as runSql } from '../test/support/postgres.ts';
import { converse, fetchText, startCaller } from './support/drive.ts';
import { report } from './support/measure.ts';

const CONVERSATIONS = 10_000;
const QUERIES = {
  'one conversation has the word': ['ticket4321x', 'ticket4321x'],
  'all have the words': ['parser tests', 'parser'],
  'six words, of which one is rare': ['open point about parser tests ticket777x', 'ticket777x'],
  'none has the word': ['zebra', 'The latest that was said'],
};
const WORDS = 'parser cache invoice login deploy schema retry export search upload theme socket'.split(' ');
const prose = (seed, length) =>
  times(length, (n) => `${WORDS[(seed + n * n) % WORDS.length]} ${(seed * n) % 97}`).join(' and ');

test.for(['SQLite', 'PostgreSQL'])('recall on %s', async (database, context) => {
  const env = database === 'PostgreSQL' ? { MUSTER_DATABASE_URL: await freshDatabase(context) } : {};
  const muster = await startCaller({ env });
  const first = await converse(muster);
  await muster.play(first, 'The parser tests pass. One point is open. REPLY');
  const journal = await fetchText(muster, `/conversations/${first.conversation}/export?format=jsonl`);
  let made = 1;
  async function importSome() {
    while (made < CONVERSATIONS) {
      const n = made++;
      const body = journal
        .replaceAll('"Go"', `"Fix ticket${n}x: ${prose(n, 10)}"`)
        .replaceAll('REPLY', prose(n + 1, 40));
      await fetchText(muster, '/conversations/import', { method: 'POST', body });
    }
  }
  await Promise.all(times(16, importSome));

  const team = await converse(muster);
  const indexing = await muster.callCost('recall', { query: 'parser' }, { team, count: 1 });
  // PostgreSQL does this by itself soon after so many rows are added.
  if (env.MUSTER_DATABASE_URL) await runSql(env.MUSTER_DATABASE_URL, 'VACUUM ANALYZE');
  const rows = [{ turn: 'the first recall, which indexes them all', ...indexing }];
  rows.push({
    turn: 'team_status, for comparison',
    ...(await muster.cost(() => muster.play(team, call('team_status')), 9)),
  });
  for (const [turn, [query, expected]] of Object.entries(QUERIES)) {
    rows.push({ turn, ...(await muster.callCost('recall', { query }, { count: 9 })) });
    expect(muster.told).toContain(expected);
  }
  const elsewhere = { workspace: tempFolder(), count: 9 };
  await muster.play(await converse(muster, { workspace: elsewhere.workspace }), 'The parser of another project');
  const query = 'open point parser tests invoice deploy';
  rows.push({
    turn: 'six common words, in another workspace',
    ...(await muster.callCost('recall', { query }, elsewhere)),
  });
  expect(muster.told).toContain('The parser of another project');
  report(`A whole turn with one recall over ${CONVERSATIONS} conversations, on ${database}`, rows);
  await muster.kill();
});
