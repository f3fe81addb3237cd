// Checkouts of each kind of repository.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, read, run, sh } from '../checkpoints/support.ts';
import { branchIn, INIT, startIsolating } from './support.ts';

beforeEach((context) => void [needs(context, 'git'), needs(context, 'bwrap')]);

test('the project may be a subfolder, a linked worktree, have submodules, or be in no repository', async () => {
  const { isolate } = await startIsolating();
  const library = tempFolder({ lib: '1\n' });
  const top = tempFolder({ 'app/a': '1\n', shared: 'shared\n', '.gitignore': 'scratch\n', 'scratch/a': '1\n' });
  const addSubmodule = `git -c protocol.file.allow=always submodule add -q ${library}`;
  sh(library, INIT);
  sh(top, `git init -qb main; ${addSubmodule} sub; ${addSubmodule} absent; ${COMMIT}; git submodule deinit -q absent`);
  const linked = join(tempFolder(), 'linked');
  sh(top, `git worktree add -q ${linked}`);
  const change = (file) => run(`git status -s; echo 2 >> ${file}; git commit -qam Two; git log --format=%s`);

  const inner = await isolate({ workspace: join(top, 'app') }, [run('cat ../shared'), change('a')]);
  expect(inner.outputs[0]).toMatch(/^shared\n/);
  expect(inner.outputs[1]).toMatch(/^Two\nCommit\n/);
  expect(inner.remark).toMatch(/^Merged into the project: a\. /);
  expect([read(top, 'app/a'), sh(top, `git show ${branchIn(inner.remark)}:app/a`)]).toEqual(['1\n2\n', '1\n2\n']);

  const worktree = await isolate({ workspace: linked }, [change('shared')]);
  expect(worktree.outputs[0]).toMatch(/^Two\nCommit\n/);
  expect([read(top, 'shared'), read(linked, 'shared')]).toEqual(['shared\n', 'shared\n2\n']);
  expect(sh(top, `git show ${branchIn(worktree.remark)}:shared`)).toBe('shared\n2\n');

  const both = await isolate({ workspace: top }, [
    run(
      'git status -s; cd sub; echo 2 >> lib; git commit -qam Inner; cd ..; git commit -qam Outer; git log -1 --format=%s',
    ),
  ]);
  expect(both.outputs[0]).toMatch(/^Outer\n/);
  expect(both.remark).toContain('Its commits in sub/ are on the branch');
  const pinned = sh(top, `git rev-parse ${branchIn(both.remark)}:sub`).trim();
  expect([read(top, 'sub/lib'), sh(top, `git -C sub show ${pinned}:lib`)]).toEqual(['1\n2\n', '1\n2\n']);

  for (const workspace of [tempFolder({ a: '1\n' }), join(top, 'scratch')]) {
    const plain = await isolate({ workspace }, [change('a')]);
    expect([readdirSync(workspace), read(workspace, 'a')]).toEqual([['a'], '1\n2\n']);
    const kept = /fetch them from (\S+)\./.exec(plain.remark)[1];
    expect(sh(tempFolder(), `git init -q; git pull -q ${kept} 'refs/heads/*:refs/heads/*'; cat a`)).toBe('1\n2\n');
  }
});

test('line endings, filters, a sparse checkout and SHA-256 are as in the project', async () => {
  const { isolate } = await startIsolating();
  const converted = tempFolder({
    '.gitattributes': '*.txt text eol=crlf\n*.secret filter=rot\n',
    'a.txt': '1\r\n2\r\n3\r\n4\r\n',
    'a.secret': 'old\n',
    'far/away': '',
  });
  const rot = 'git config filter.rot.clean "tr a-z n-za-m"; git config filter.rot.smudge "tr a-z n-za-m"';
  sh(converted, `git init -q; ${rot}; ${COMMIT}; git sparse-checkout set near; echo plain > a.secret`);
  const usersEdit = () => {
    writeFiles(converted, { 'a.txt': '1\r\n2\r\n3\r\nfour\r\n' });
    return 'Done.';
  };
  const { outputs, remark } = await isolate({ workspace: converted }, [
    run('git status -s; sed -i s/1/one/ a.txt; git commit -qam One'),
    usersEdit,
  ]);
  expect(outputs[0]).toMatch(/^ M a.secret\n\W*Exit/);
  expect(read(converted, 'a.txt')).toBe('one\r\n2\r\n3\r\nfour\r\n');
  const branch = branchIn(remark);
  expect(sh(converted, `git log -p ${branch}`)).not.toContain('plain');
  expect(sh(converted, `git show ${branch}:a.txt ${branch}:far/away ${branch}:a.secret`)).toBe('one\n2\n3\n4\ncynva\n');

  const sha256 = tempFolder({ a: '1\n' });
  sh(sha256, `git init -q --object-format=sha256; ${COMMIT}; touch b`);
  const other = await isolate({ workspace: sha256 }, [run('echo 2 >> a; git commit -qam Two')]);
  expect(sh(sha256, `git fsck 2>&1; cat a; git show ${branchIn(other.remark)}:a`)).toBe('1\n2\n1\n2\n');
});

test("a member reads the project's older LFS files, and its own reach the project's repository", async (context) => {
  needs(context, 'git-lfs');
  const { isolate, workspace } = await startIsolating({ files: { 'a.bin': 'one\n' } });
  sh(
    workspace,
    `git init -qb main; git lfs install --local; git lfs track '*.bin'; ${COMMIT}; echo two > a.bin; ${COMMIT}`,
  );
  const { outputs, remark } = await isolate({}, [
    run('git status -s; git cat-file --filters HEAD~:a.bin; echo three > a.bin; git commit -qam Three'),
  ]);
  expect(outputs[0]).toBe('one\n[Exit code 0.]');
  const stored = `${branchIn(remark)}:a.bin`;
  expect(sh(workspace, `git cat-file --filters ${stored}; git cat-file blob ${stored}`)).toMatch(/^three\nversion /);
});
