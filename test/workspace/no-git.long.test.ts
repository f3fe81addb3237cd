import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { assign } from '../support/model.ts';
import { needs } from '../support/programs.ts';
import { COMMIT, edit, run, sh, startDoing } from './checkpoints/support.ts';

/** Runs a command in a mount namespace of its own, whose /usr/bin has no git. */
function withoutGit() {
  const scratch = tempFolder();
  const script = `
    mount -t tmpfs scratch ${scratch}
    mkdir ${scratch}/{upper,work,bin}
    mount -t overlay bin -o lowerdir=/usr/bin,upperdir=${scratch}/upper,workdir=${scratch}/work ${scratch}/bin
    rm ${scratch}/bin/git
    mount --bind ${scratch}/bin /usr/bin
    exec unshare -U --map-user=${process.getuid()} --map-group=${process.getgid()} "$@"`;
  return ['unshare', '-Urm', 'bash', '-ec', script, 'bash'];
}

test('without git a job runs and can be rewound, and all that needs git says that it is missing', async (context) => {
  for (const program of ['git', 'bwrap', 'unshare']) needs(context, program);
  const wrapper = withoutGit();
  context.skip(spawnSync(wrapper[0], [...wrapper.slice(1), 'true']).status !== 0, 'Git cannot be hidden here.');
  const { muster, team, workspace } = await startDoing(
    { it: [edit('a', '1', '2'), run('echo 2 > b')], apart: assign('Work', { isolated: true, wait: true }) },
    { wrapper, permissions: 'workspace', files: { a: '1' }, env: { PATH: '/usr/bin:/bin' } },
  );
  sh(workspace, `git init -q; ${COMMIT}`);
  expect((await muster.launch(['check'], wrapper).ended).stdout).toMatch(/missing .*git is not installed/);
  expect((await team.rewind(await team.say('Please it'))).restored).toEqual(['a', 'b']);
  expect(team.all('tool.finished', { tool: 'run_command' })[0].output).toContain('git is not installed');
  await team.say('Please apart');
  expect(team.all('message.queued', { kind: 'failure' })[0].text).toContain('git is not installed');
});
