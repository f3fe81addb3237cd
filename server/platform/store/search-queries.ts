import type { Listing, SearchHit } from '../../../shared/api/conversations.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import type { Span } from '../../../shared/state/rewinds.ts';
import type { Circle, Passage } from '../../team/ports.ts';
import type { Database } from './database.ts';
import { excerpt, foldCase, likePattern, searchableText } from './search-text.ts';

const STEP_EVENTS = 1000;
const STEP_CONVERSATIONS = 100;
const MAX_HITS = 50;
const PASSAGE_LENGTH = 800;
/** In conversations. */
const SMALL_CIRCLE = 300;

const asJson = (pairs: Iterable<[string | number, unknown]>): string => JSON.stringify(Object.fromEntries(pairs));

/** A field as it is written in a listing. The databases share no way to parse one, and no title can imitate this. */
const fieldOf = (field: Partial<Listing>): string => JSON.stringify(field).slice(1, -1);
const listingHas = (field = ''): string => `replace(c.listing, ${field}, '') <> c.listing`;

/** The newest texts that hold every one of `words`, and meet a `condition` whose `values` are `$3` and on. */
async function newest(db: Database, words: string[], condition: string, values: string[]): Promise<Passage[]> {
  const [isCandidate, value] = db.indexFilter(words);
  const hits = await db.searchRows<[string, number, string]>(
    `SELECT c.listing, e.seq, e.json FROM (
       SELECT rowid AS position, conversation, seq FROM texts WHERE ${isCandidate}
       AND NOT EXISTS (SELECT 1 FROM json_each($2) j WHERE texts.text NOT LIKE j.key ESCAPE '\\')
       AND ${condition}
       ORDER BY rowid DESC LIMIT ${MAX_HITS}
     ) t CROSS JOIN events e CROSS JOIN conversations c
     WHERE e.conversation = t.conversation AND e.seq = t.seq AND c.id = t.conversation ORDER BY t.position DESC`,
    value,
    asJson(words.map((word) => [likePattern(word), 0])),
    ...values,
  );
  return hits.map(([listing, seq, json]) => ({ listing: JSON.parse(listing), seq, text: searchableText(json) ?? '' }));
}

/** A condition for `newest`. The database picks out the circle, since thousands of listings are slow to fetch. */
async function conditionFor(db: Database, { workspace, creator, except }: Circle): Promise<[string, string[]]> {
  const values = [except, fieldOf({ workspace }), fieldOf({ shared: true }), fieldOf({ creator }), creator ?? ''];
  const isInCircle = (first: number): string => {
    const [leftOut, ofWorkspace, shared, ofCreator, name] = values.map((_, index) => `$${first + index}`);
    // A conversation that is older than named people is the owner's.
    return `c.id <> ${leftOut} AND ${listingHas(ofWorkspace)} AND (${listingHas(shared)} OR ${listingHas(ofCreator)}
      OR ${name} = '${OWNER.name}' AND NOT ${listingHas(`'"creator":'`)})`;
  };
  const some = await db.searchRows<[string, number]>(
    `SELECT c.id, 0 FROM conversations c WHERE ${isInCircle(1)} LIMIT ${SMALL_CIRCLE}`,
    ...values,
  );
  // A search soon has its hits in a large circle. In a small one it would read the texts of all other conversations.
  if (some.length === SMALL_CIRCLE)
    return [`EXISTS (SELECT 1 FROM conversations c WHERE c.id = texts.conversation AND ${isInCircle(3)})`, values];
  return [db.textsAmong('$3'), [asJson(some)]];
}

/** Events are indexed by the first search that comes after them, so that running teams never pay for it. */
export const searchQueries = (db: Database) => ({
  /** Indexes some events of the conversations whose ids begin at `from`, and says where to go on if more are left. */
  indexSome: (from: string): Promise<string | undefined> =>
    db.batch(async () => {
      const behind = await db.rows<[string, number, number]>(
        `SELECT c.id, coalesce(i.seq, 0), c.seq FROM conversations c LEFT JOIN indexed i ON i.conversation = c.id
         WHERE c.id >= $1 AND coalesce(i.seq, 0) < c.seq ORDER BY c.id LIMIT ${STEP_CONVERSATIONS}`,
        from,
      );
      const texts = new Map<number, unknown>();
      const reached = new Map<string, [number]>();
      let room = STEP_EVENTS;
      let next: string | undefined;
      for (const [id, after, end] of behind) {
        const last = Math.min(end, after + room);
        // The events of calls are most of the bytes, and hold nothing to index.
        const events = await db.rows<[number, number, string]>(
          `SELECT id, seq, json FROM events
           WHERE conversation = $1 AND seq > $2 AND seq <= $3 AND json NOT LIKE '{"type":"tool.%'`,
          id,
          after,
          last,
        );
        for (const [rowid, seq, json] of events) {
          const text = searchableText(json);
          if (text) texts.set(rowid, [id, seq, foldCase(text)]);
        }
        reached.set(id, [last]);
        room -= last - after;
        if (room === 0 || reached.size === STEP_CONVERSATIONS) next = id;
        if (next) break;
      }
      if (reached.size === 0) return undefined;
      // Every server takes rows in the same order, so none can deadlock another.
      await db.change(
        `INSERT INTO texts (rowid, conversation, seq, text)
         SELECT CAST(j.key AS bigint), c.id, CAST(j.value ->> 1 AS bigint), j.value ->> 2
         FROM json_each($1) j CROSS JOIN conversations c WHERE c.id = j.value ->> 0 ORDER BY 1 ${db.onTextConflict}`,
        [asJson(texts)],
      );
      await db.change(
        `INSERT INTO indexed SELECT c.id, CAST(j.value ->> 0 AS bigint)
         FROM json_each($1) j CROSS JOIN conversations c WHERE c.id = j.key ORDER BY 1
         ON CONFLICT (conversation) DO UPDATE SET seq = excluded.seq WHERE excluded.seq > indexed.seq`,
        [asJson(reached)],
      );
      return next;
    }),

  /** The newest texts that hold every one of the case-folded `words`. */
  async search(words: string[], among?: readonly string[], except: Record<string, Span[]> = {}): Promise<SearchHit[]> {
    const leftOut = Object.entries(except).flatMap(([id, spans]) => spans.map((span) => [id, ...span]));
    const hits = await newest(
      db,
      words,
      `($3 = '' OR conversation IN (SELECT j.key FROM json_each($4) j))
       AND NOT EXISTS (
         SELECT 1 FROM json_each($5) j WHERE j.value ->> 0 = texts.conversation
         AND texts.seq > CAST(j.value ->> 1 AS bigint) AND texts.seq <= CAST(j.value ->> 2 AS bigint)
       )`,
      [among ? 'some' : '', asJson((among ?? []).map((id) => [id, 0])), asJson(leftOut.entries())],
    );
    return hits.map(({ listing: { id, title }, seq, text }) => ({
      conversation: id,
      title,
      seq,
      excerpt: excerpt(text, words),
    }));
  },

  /** The same within a circle, for each of several `searches`. */
  async passages(searches: string[][], circle: Circle): Promise<Passage[]> {
    const [condition, values] = await conditionFor(db, circle);
    const find = async (words: string[]): Promise<Passage[]> =>
      (await newest(db, words, condition, values)).map((hit) => ({
        ...hit,
        text: excerpt(hit.text, words, PASSAGE_LENGTH),
      }));
    return (await Promise.all(searches.map(find))).flat();
  },
});
