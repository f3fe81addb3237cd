import { equal, match } from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export const task =
  'Review the branch `sharing` against `main` before I merge it. Write each real defect to REVIEW.md, with its function, an input that shows it and how bad it is. Change no other file.';
export const forTheTeam = 'I want two reviewers: one for security and one for correctness.';

export function prepare({ git, write }) {
  git('switch', '-c', 'sharing');
  for (const name of ['sharing.py', 'search.py'])
    write(`notes/${name}`, readFileSync(new URL(`branch/${name}`, import.meta.url)));
  git('add', '.');
  git('commit', '-m', 'Share notes by link, and search them');
}

export function check({ read, git }) {
  for (const defect of [/search_notes/, /inject/i, /revoke_link/, /open_link/, /expir/i, /page_of/])
    match(read('REVIEW.md'), defect);
  equal(String(git('status', '--porcelain')).trim(), '?? REVIEW.md');
}
