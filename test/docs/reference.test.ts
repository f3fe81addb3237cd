import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pages, ROOT } from './pages.ts';
import { TABLES } from './tables.ts';

/** A comment that names a table, and the table below it if there is one yet. */
const GENERATED = /^(<!-- generated: (.+) -->\n\n)(?:(?:\|.*\n)+\n?)?/gm;

const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const tablesIn = (page) => [...textOf(page).matchAll(GENERATED)].map(([, , name]) => name);
const withTables = pages.map(({ page }) => page).filter((page) => tablesIn(page).length > 0);

// After a change to a setting, a limit, a schedule's field or the command: npx vitest run test/docs/reference -u
test.for(withTables)('the tables of %s are current', async (page) => {
  const current = textOf(page).replace(GENERATED, (_, comment, name) => `${comment}${TABLES[name]}\n\n`);
  await expect(`${current.trimEnd()}\n`).toMatchFileSnapshot(join(ROOT, page));
});

test('each table stands once in the manual', () => {
  expect(withTables.flatMap(tablesIn).sort()).toEqual(Object.keys(TABLES).sort());
});
