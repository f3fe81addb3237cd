// models.json. Reading and writing are synchronous, so that two saves cannot interleave.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import type { ModelConnection } from '../../shared/api.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { Connection } from './settings.ts';

/** Loose, so that a save keeps whatever else the file holds. */
const Library = z
  .looseObject({ default: z.string().optional(), models: z.record(z.string(), Connection.loose()).default({}) })
  .refine((library) => library.default === undefined || Object.hasOwn(library.models, library.default), {
    path: ['default'],
    error: 'must be one of the names under "models"',
  });
export type Library = z.infer<typeof Library>;

/** The parser's own message quotes the text around the fault, which may be a key. */
function syntaxFault(text: string, { message }: SyntaxError): string {
  const position = /at position (\d+)/.exec(message)?.[1];
  const line = position ? ` on line ${text.slice(0, Number(position)).split('\n').length}` : '';
  return `it is not valid JSON${line}`;
}

export function readLibrary(file: string): Library {
  let text = '';
  try {
    if (existsSync(file)) text = new TextDecoder().decode(readFileSync(file));
    return parseOrRefuse(Library, JSON.parse(text.trim() ? text : '{}'));
  } catch (error) {
    const cause = error instanceof SyntaxError ? syntaxFault(text, error) : messageOf(error);
    throw new Refusal('invalid', `${file} cannot be used: ${cause}. Correct or delete it.`);
  }
}

/** Adds a model to the file as it is now, and makes it the default. */
export function saveDefault(file: string, connection: ModelConnection): Library {
  const before = readLibrary(file);
  const models = { ...before.models, [connection.model]: connection };
  const library = parseOrRefuse(Library, { ...before, default: connection.model, models });
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(library, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new Refusal('storage', `${file} could not be saved: ${messageOf(error)}`);
  }
  return library;
}
