import { expect, test } from 'vitest';
import { createGitDirectory, git } from '../../../server/workspace/git/git.ts';
import { addToIndex } from '../../../server/workspace/git/git-index.ts';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';

test('files are stored though an empty one comes first', async (context) => {
  needs(context, 'git');
  const repository = { directory: tempFolder(), tree: tempFolder({ '__init__.py': '', 'app.py': 'pass\n' }) };
  createGitDirectory(repository.directory);
  await addToIndex(repository, ['__init__.py', 'app.py']);
  expect(await git(repository, ['show', ':app.py'])).toBe('pass\n');
});
