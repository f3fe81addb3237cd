import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { Entry } from '../../shared/events.ts';
import { EVENT_FORMAT } from '../../shared/limits.ts';
import { LEADER } from '../../shared/names.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import type { StoredEntry } from '../team/ports.ts';

export const Header = z.object({
  muster: z.literal('conversation', 'this is not a conversation that Muster exported'),
  format: z.number(),
});

/** A header line, then one entry a line. */
export async function* writeJsonLines(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  yield `${JSON.stringify({ muster: 'conversation', format: EVENT_FORMAT } satisfies z.infer<typeof Header>)}\n`;
  for await (const page of pages)
    yield page.map(({ seq, at, json }) => `{"seq":${seq},"at":${at},"event":${json}}\n`).join('');
}

/** All the entries of an export, or a refusal that names the first bad line. */
export async function readJsonLines(text: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  let header: z.infer<typeof Header> | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (index % 1000 === 999) await setImmediate(); // Other conversations go on streaming meanwhile.
    if (!line.trim()) continue;
    try {
      if (header) entries.push(checkPlace(parseOrRefuse(Entry, JSON.parse(line)), entries.length + 1));
      else header = parseOrRefuse(Header, JSON.parse(line));
      if (header.format > EVENT_FORMAT)
        throw new Error(`format ${header.format} is from a newer Muster, and this one reads up to ${EVENT_FORMAT}`);
    } catch (error) {
      if (!header && error instanceof SyntaxError)
        throw new Refusal('invalid', 'This is not JSON Lines. Only what "Export as JSON Lines" wrote can be imported.');
      throw new Refusal('invalid', `Line ${index + 1} cannot be imported: ${messageOf(error)}`);
    }
  }
  if (entries.length < 2) throw new Refusal('invalid', 'The file holds no conversation.');
  return entries;
}

function checkPlace(entry: Entry, seq: number): Entry {
  const { event } = entry;
  if (entry.seq !== seq) throw new Error(`event ${seq} is missing`);
  if ((event.type === 'conversation.created') !== (seq === 1))
    throw new Error('conversation.created must be the first event, and no other');
  if ((event.type === 'agent.spawned' && event.agent === LEADER) !== (seq === 2))
    throw new Error('the leader must be spawned by the second event, and no other');
  return entry;
}
