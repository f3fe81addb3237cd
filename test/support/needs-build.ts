import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Whether a test file, or a helper that it imports, uses anything in `dist/`. Paths start at the repository's root. */
export function needsBuild(file, seen = new Set()) {
  if (seen.has(file) || !file.startsWith('test/') || !existsSync(file)) return false;
  seen.add(file);
  const text = readFileSync(file, 'utf8');
  const imports = [...text.matchAll(/from '(\.[^']+)'/g)].map(([, path]) => join(dirname(file), path));
  return /['/]dist\//.test(text) || imports.some((path) => needsBuild(path, seen));
}
