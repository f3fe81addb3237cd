// A conversation as JSON Lines: the export, and the import that reads it back.
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { Entry } from '../../../shared/protocol/events.ts';
import { EVENT_FORMAT } from '../../../shared/protocol/limits.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { StoredEntry } from '../../team/ports.ts';
import { linesOf } from './lines.ts';

/** Each is far above what Muster writes. The longest events are those that hold images. */
const MAX_HEADER_LENGTH = 10_000;
const MAX_LINE_LENGTH = 32_000_000;
const MAX_LINE_VALUES = 100_000;

const NOT_JSON_LINES = 'This is not JSON Lines. Only what "Export as JSON Lines" wrote can be imported.';

const Header = z.object({
  muster: z.literal('conversation'),
  format: z.number(),
});

/** A header line, then one entry a line. */
export async function* writeJsonLines(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  yield `${JSON.stringify({ muster: 'conversation', format: EVENT_FORMAT } satisfies z.infer<typeof Header>)}\n`;
  for await (const page of pages)
    yield page.map(({ seq, at, json }) => `{"seq":${seq},"at":${at},"event":${json}}\n`).join('');
}

/** All the entries of an export, or a refusal that names the first bad line, as soon as that has arrived. */
export async function readExport(body: ReadableStream | null, redact: (text: string) => string): Promise<Entry[]> {
  const pieces = (body ?? new Blob([]).stream()).pipeThrough(new TextDecoderStream());
  try {
    return await parseExport(pieces.values({ preventCancel: true }), redact);
  } finally {
    // A browser hears no answer until it has sent the whole file.
    await pieces.pipeTo(new WritableStream()).catch(() => {});
  }
}

async function parseExport(pieces: AsyncIterable<string>, redact: (text: string) => string): Promise<Entry[]> {
  const entries: Entry[] = [];
  let begun = false;
  for await (const { number, text } of linesOf(pieces, () => (begun ? MAX_LINE_LENGTH : MAX_HEADER_LENGTH))) {
    if (entries.length % 1000 === 999) await setImmediate(); // Other conversations go on streaming meanwhile.
    try {
      if (begun)
        entries.push(checkPlace(parseOrRefuse(Entry, JSON.parse(redact(checkSize(text)))), entries.length + 1));
      else checkHeader(redact(text));
      begun = true;
    } catch (error) {
      if (!begun && error instanceof SyntaxError) throw new Refusal('invalid', NOT_JSON_LINES);
      throw new Refusal('invalid', `Line ${number} cannot be imported: ${messageOf(error)}`);
    }
  }
  if (entries.length < 2) throw new Refusal('invalid', 'The file holds no conversation.');
  return entries;
}

function checkHeader(line: string): void {
  if (line.length > MAX_HEADER_LENGTH) throw new SyntaxError('it is too long for a header');
  const format = Header.safeParse(JSON.parse(line)).data?.format;
  if (format === undefined)
    throw new Error(
      'this is not a conversation that Muster exported. Choose a file that "Export as JSON Lines" wrote.',
    );
  if (format > EVENT_FORMAT)
    throw new Error(`format ${format} is from a newer Muster, and this one reads up to ${EVENT_FORMAT}`);
}

/** Parsed, a line of tiny values such as `[{},{},…]` takes many times its length in memory. */
function checkSize(line: string): string {
  if (line.length > MAX_LINE_LENGTH) throw new Error('it is longer than any event that Muster writes');
  if (line.length > MAX_LINE_VALUES && countValues(line) > MAX_LINE_VALUES)
    throw new Error('it holds more values than any event that Muster writes');
  return line;
}

/** Every value but the outermost follows a bracket or a comma that is not in a string. */
function countValues(json: string): number {
  let count = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === ',' || character === '[' || character === '{')) count++;
  }
  return count;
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
