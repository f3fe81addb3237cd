import { readFileSync } from 'node:fs';
import { replaceFile } from './entries.ts';
import { codeOf } from './paths.ts';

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

/** Whole or not at all, and durable. It costs no write if the file says so already. */
export async function writeJson(file: string, value: unknown): Promise<void> {
  const text = JSON.stringify(value);
  if (text !== textOf(file)) await replaceFile(file, { mode: 0o600, bytes: Buffer.from(text) });
}
