import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { pages, ROOT } from './pages.ts';

function resolves(from, link) {
  const [path, anchor] = decodeURI(link).split('#');
  const target = path ? join(dirname(from), path) : from;
  if (!anchor) return existsSync(join(ROOT, target));
  return pages.find(({ page }) => page === target)?.anchors.includes(anchor);
}

test('every link within the project leads to a file and heading that exist', () => {
  const local = pages.flatMap(({ page, links }) =>
    links.filter((link) => !URL.canParse(link)).map((link) => [page, link]),
  );
  expect(local.length).toBeGreaterThan(pages.length);
  expect(local.filter(([page, link]) => !resolves(page, link))).toEqual([]);
});

test("the manual's index leads to every page", () => {
  const index = pages.find(({ page }) => page === 'docs/README.md');
  const listed = [index.page, ...index.links.map((link) => join('docs', link))];
  expect(pages.map(({ page }) => page).filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual(
    [],
  );
});
