// An uploaded file as text.
import { extname } from 'node:path';
import { KNOWLEDGE_EXTENSIONS, KNOWLEDGE_LIMITS } from '../../../shared/api/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { containerOf, NO_DOCUMENT, Unreadable } from '../../workspace/documents/document.ts';
import { readDocument } from '../../workspace/documents/reader.ts';
import { decode } from '../../workspace/files/text-files.ts';
import type { Text } from './passages.ts';

const PLAIN_TEXT = ['.txt', '.md', '.markdown', '.csv'];
/** More than the limit on characters allows in any script, so a document that is cut here is refused. */
const MOST = { bytes: KNOWLEDGE_LIMITS.characters * 4, lines: Infinity, pictures: 0 };

const tooLong = (name: string): Refusal =>
  new Refusal('too_large', `${name} has over ${KNOWLEDGE_LIMITS.characters / 1e6} million characters. Split it.`);

async function read(name: string, bytes: Buffer): Promise<Text> {
  if (containerOf(bytes)) {
    const { unit, sheets, pages, rest } = await readDocument(bytes, { most: MOST });
    if (rest) throw tooLong(name);
    const places = unit && pages.map(({ number }) => `${unit} ${sheets?.[number - 1]?.name ?? number}`);
    return { pages: pages.map(({ text }) => text), places: places ?? 'paragraph' };
  }
  if (!PLAIN_TEXT.includes(extname(name).toLowerCase()))
    throw new Unreadable('it is damaged, or not what its name says. Save it again from the program that made it.');
  const text = decode(bytes)?.text;
  if (text === undefined) throw new Unreadable(NO_DOCUMENT);
  return { pages: [text], places: 'line' };
}

export async function extractText(name: string, bytes: Buffer): Promise<Text> {
  if (!KNOWLEDGE_EXTENSIONS.includes(extname(name).toLowerCase()))
    throw new Refusal(
      'invalid',
      `${name} is not one of the kinds that Muster reads: ${KNOWLEDGE_EXTENSIONS.join(', ')}.`,
    );
  const text = await read(name, bytes).catch((error) => {
    throw error instanceof Unreadable ? new Refusal('invalid', `${name} could not be read: ${error.message}`) : error;
  });
  if (text.pages.reduce((length, page) => length + page.length, 0) > KNOWLEDGE_LIMITS.characters) throw tooLong(name);
  if (!text.pages.some((page) => page.trim()))
    throw new Refusal('invalid', `${name} has no text. A scan needs text recognition first.`);
  return text;
}
