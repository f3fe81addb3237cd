import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { commitAll, git, startSandbox } from '../../workspace/sandbox/support.ts';

test.for(['workspace', 'unrestricted'])('git waits for no editor or password: %s', async (permissions, context) => {
  const remote = createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await once(remote.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => remote.close().closeAllConnections());
  const host = `127.0.0.1:${remote.address().port}`;
  const wait = join(tempFolder({ wait: '#!/bin/sh\nsleep 300' }), 'wait');
  chmodSync(wait, 0o755);
  const names = ['EDITOR', 'VISUAL', 'GIT_EDITOR', 'GIT_SEQUENCE_EDITOR', 'GIT_ASKPASS', 'SSH_ASKPASS'];
  const env = {
    ...Object.fromEntries(names.map((name) => [name, wait])),
    TERM: 'xterm',
    PATH: `${join(wait, '..')}:${process.env.PATH}`,
  };
  const { run, workspace } = await startSandbox(context, {
    env,
    files: { a: '1\n' },
    settings: { permissions, hosts: [host] },
  });
  commitAll(workspace);
  const settings = {
    'user.name': 'Ann',
    'user.email': 'ann@example.test',
    'core.editor': wait,
    'sequence.editor': wait,
  };
  for (const setting of Object.entries(settings)) git(workspace, 'config', ...setting);
  const within = (command) => run(command, { timeout: 10 });

  await within(
    'git branch side; echo 2 > a; git commit -am Two; git switch side; echo 3 > a; git commit -am Three; git rebase main',
  );
  expect(await within('echo 4 > a; git add a; git rebase --continue && git rebase -i main')).toContain('Exit code 0');
  await within(`git -c core.editor='sed -i s/Three/Four/' commit --amend`);
  expect(git(workspace, 'log', '--format=%s')).toBe('Four\nTwo\nFirst\n');
  expect(await within(`git fetch http://${host}/a.git`)).toContain('terminal prompts disabled');
});

test('vim ends at once when a command starts it, and still makes the edits that it is given', async (context) => {
  needs(context, 'vi');
  const { run } = await startSandbox(context, { files: { a: 'one\n' } });
  expect(await run('vi a', { timeout: 20 })).toContain('Exit code 1');
  expect(await run('vi -c s/one/two/ -c wq a >/dev/null 2>&1; cat a')).toBe('two\n[Exit code 0.]');
});
