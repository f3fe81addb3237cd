import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of a system program. Without it the test is skipped and says so, except under CI, where it fails. */
export function needs(context, ...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (path) return path;
  const message = `${names[0]} is not on PATH`;
  if (process.env.CI === 'true') throw new Error(message);
  console.warn(`Skipped "${context.task.name}": ${message}`);
  return context.skip(message);
}
