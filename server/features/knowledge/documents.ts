// Changes to the documents in one role's database.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { KNOWLEDGE_LIMITS } from '../../../shared/api/library/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { extractText } from './extract.ts';
import { inIndex } from './index-thread.ts';

export async function addDocument(path: string, name: string, bytes: Buffer): Promise<void> {
  const others = (await inIndex('list', path)).filter((document) => document.name !== name);
  if (others.length >= KNOWLEDGE_LIMITS.documents)
    throw new Refusal('too_large', `A role can have ${KNOWLEDGE_LIMITS.documents} documents at most.`);
  const text = await extractText(name, bytes);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await inIndex('add', path, name, bytes.length, text);
}

export async function removeDocument(path: string, name: string): Promise<void> {
  const isThere = (await inIndex('list', path)).some((document) => document.name === name);
  if (!isThere) throw new Refusal('not_found', `This role has no document named ${name}.`);
  await inIndex('remove', path, name);
}
