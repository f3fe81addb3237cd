// An uploaded file as text.
import { extname } from 'node:path';
import { KNOWLEDGE_EXTENSIONS, KNOWLEDGE_LIMITS } from '../../../shared/api/library/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { containerOf } from '../../workspace/documents/document.ts';
import { readNamed } from '../../workspace/documents/show.ts';
import { decode } from '../../workspace/files/text/text-files.ts';
import type { Text } from './passages.ts';

const PLAIN_TEXT = ['.txt', '.md', '.markdown', '.csv'];
/** More than the limit on characters allows in any script, so a document that is cut here is refused. */
const MOST = { bytes: KNOWLEDGE_LIMITS.characters * 4, lines: Infinity, pictures: 0 };

const tooLong = (name: string): Refusal =>
  new Refusal('too_large', `${name} has over ${KNOWLEDGE_LIMITS.characters / 1e6} million characters. Split it.`);

async function read(name: string, bytes: Buffer): Promise<Text> {
  if (containerOf(bytes)) {
    const { unit, sheets, pages, rest } = await readNamed(name, bytes, { most: MOST });
    if (rest) throw tooLong(name);
    const places = unit && pages.map(({ number }) => `${unit} ${sheets?.[number - 1]?.name ?? number}`);
    return { pages: pages.map(({ text }) => text), places: places ?? 'paragraph' };
  }
  const found = PLAIN_TEXT.includes(extname(name).toLowerCase()) && decode(bytes);
  if (found) return { pages: [found.text], places: 'line' };
  throw new Refusal(
    'invalid',
    `${name} is damaged, or is not what its name says. Save it again from the program that made it.`,
  );
}

export async function extractText(name: string, bytes: Buffer): Promise<Text> {
  if (!KNOWLEDGE_EXTENSIONS.includes(extname(name).toLowerCase()))
    throw new Refusal(
      'invalid',
      `${name} is not one of the kinds that Muster reads: ${KNOWLEDGE_EXTENSIONS.join(', ')}.`,
    );
  const text = await read(name, bytes);
  if (text.pages.reduce((length, page) => length + page.length, 0) > KNOWLEDGE_LIMITS.characters) throw tooLong(name);
  if (!text.pages.some((page) => page.trim()))
    throw new Refusal('invalid', `${name} has no text. A scan needs text recognition first.`);
  return text;
}
