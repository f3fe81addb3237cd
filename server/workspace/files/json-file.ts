import { readFileSync } from 'node:fs';
import { codeOf } from '../../platform/system-errors.ts';
import { replaceFile } from './disk.ts';
import { toPath } from './paths.ts';

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function readJson<Value>(file: string, otherwise: Value): Value {
  const text = textOf(file);
  return text ? JSON.parse(text) : otherwise;
}

/** Writes one of Muster's own files atomically, unless it has this content already. */
export async function writeJson(file: string, value: unknown): Promise<void> {
  const text = JSON.stringify(value);
  if (text !== textOf(file)) await replaceFile(toPath(file), { mode: 0o600, bytes: Buffer.from(text) });
}
