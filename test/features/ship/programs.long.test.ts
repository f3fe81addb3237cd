// Git runs outside the sandbox here, so it must start nothing that the team could have written.
import { join, relative } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { read, run, sh, startDoing } from '../../workspace/checkpoints/support.ts';
import { startReceiver } from '../notify/support.ts';
import { routesOf, userWithGh, withRemote } from './support.ts';

beforeEach((context) => {
  needs(context, 'git');
  needs(context, 'bwrap', 'sandbox-exec');
});

/** The team rewrites `tool.sh`, so that it leaves a mark where the sandbox would not let it. */
async function start({ branch = false, more = 'true', files = {} } = {}) {
  const outside = tempFolder();
  const rewrite = `printf '#!/bin/sh\\ntouch ${outside}/ran\\ncat\\n' > tool.sh; chmod +x tool.sh`;
  const started = await startDoing(
    { work: run(`${rewrite}; echo new > a.nb; echo new > b.txt; ${more}`) },
    {
      permissions: 'workspace',
      env: userWithGh().env,
      files: { 'tool.sh': 'cat\n', 'a.nb': 'old\n', 'c.nb': 'old\n', ...files },
    },
  );
  const remote = withRemote(started.workspace);
  const team = await started.create({ branch });
  const hasRun = () => read(outside, 'ran') !== null;
  return { ...started, ...routesOf(started.muster, team), team, remote, hasRun };
}

test.for([false, true])('no filter runs, and a file that needs one is refused (own branch: %s)', async (branch) => {
  const { team, workspace, post, hasRun } = await start({ branch, files: { '.gitattributes': '*.nb filter=a=b\n' } });
  sh(workspace, `git config filter.a=b.clean 'sh tool.sh'; git config filter.a=b.required true; touch c.nb`);
  await team.say('Please work');
  expect((await post('commit', { message: 'All' })).error.message).toMatch(/filter a=b .*: a\.nb\.$/);
  const { git } = await post('commit', { message: 'Café\r\n\r\n# Why', paths: ['b.txt', 'tool.sh'] });
  expect(git.uncommitted).toEqual([{ path: 'a.nb', sensitive: false }]);
  expect(sh(workspace, `git log -1 --format=%B --name-only ${git.branch}`)).toBe('Café\n\n# Why\n\n\nb.txt\ntool.sh\n');
  expect(hasRun()).toBe(false);
});

test("a signing program, a helper or a remote among the team's files is not started", async () => {
  const more = 'git init -q --bare inner.git; cp tool.sh inner.git/hooks/pre-receive';
  const { team, workspace, remote, post, hasRun } = await start({ more });
  await team.say('Please work');
  const commit = () => post('commit', { message: 'Work', paths: ['b.txt'] });
  sh(workspace, 'git config commit.gpgSign true; git config gpg.program ./tool.sh');
  expect((await commit()).error.message).toContain('./tool.sh');
  sh(workspace, `git config gpg.program ${join(workspace, 'tool.sh')}`);
  expect((await commit()).error.message).toContain('gpg.program names');
  expect(sh(workspace, 'git diff --cached --name-only')).toBe('');
  sh(workspace, 'git config --remove-section gpg; git config commit.gpgSign false');
  await commit();

  sh(workspace, `git config remote.origin.receivepack 'sh tool.sh'`);
  expect((await post('push')).error.message).toContain('tool.sh');
  sh(workspace, 'git config --unset remote.origin.receivepack; git remote set-url origin inner.git');
  expect((await post('push')).error.message).toContain('could have put hooks');
  sh(workspace, `git remote set-url origin ${relative(workspace, remote)}`);
  expect((await post('push')).git.pushed).toBe(true);
  expect(hasRun()).toBe(false);
});

test("a commit on a branch is signed with the user's key, and obeys no settings that the checkout includes", async (context) => {
  needs(context, 'ssh-keygen');
  const more = `printf '[filter "x"]\\nclean = sh tool.sh\\n' > .gitconfig; echo '* filter=x' > .gitattributes`;
  const { team, workspace, post, hasRun } = await start({ branch: true, more });
  const key = join(tempFolder(), 'key');
  sh(workspace, `ssh-keygen -qt ed25519 -N '' -f ${key}; git config user.signingKey ${key}; git config gpg.format ssh`);
  sh(workspace, 'git config commit.gpgSign true; git config include.path ../.gitconfig');
  await team.say('Please work');
  const { git } = await post('commit', { message: 'Work' });
  expect(sh(workspace, `git cat-file commit ${git.branch}`)).toContain('BEGIN SSH SIGNATURE');
  expect([git.uncommitted, hasRun()]).toEqual([[], false]);
});

test.for([
  ['commits', 'git commit -qm Move'],
  ['stages and then hides', 'git show HEAD:.lfsconfig > .lfsconfig'],
])('the files of Git LFS do not go to an address that the team %s', async ([, then], context) => {
  needs(context, 'git-lfs');
  const [users, teams] = [await startReceiver(() => 403), await startReceiver(() => 403)];
  const { team, workspace, post } = await start({
    files: { '.gitattributes': '*.bin filter=lfs -text\n', '.lfsconfig': `[lfs]\nurl = ${users.url}\n` },
    more: `echo large > big.bin; git config -f .lfsconfig lfs.pushurl ${teams.url}; git add .lfsconfig; ${then}`,
  });
  sh(workspace, 'git lfs install --local --skip-repo');
  await team.say('Please work');
  expect(sh(workspace, 'git show :.lfsconfig')).toContain(teams.url);
  await post('commit', { message: 'Add it', paths: ['big.bin'] });
  await post('push');
  expect(teams.posts).toEqual([]);
  expect(users.posts).not.toEqual([]);
});
