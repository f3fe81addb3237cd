import { z } from 'zod';
import { EVENT_FORMAT } from '../../../shared/protocol/limits.ts';
import type { StoredEntry } from '../../team/ports.ts';

export const Header = z.object({
  muster: z.literal('conversation'),
  format: z.number(),
});

/** A header line, then one entry a line. */
export async function* writeJsonLines(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  yield `${JSON.stringify({ muster: 'conversation', format: EVENT_FORMAT } satisfies z.infer<typeof Header>)}\n`;
  for await (const page of pages)
    yield page.map(({ seq, at, json }) => `{"seq":${seq},"at":${at},"event":${json}}\n`).join('');
}
