import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { commitAll, startSandbox } from '../sandbox/support.ts';

export const OK = '[Exit code 0.]';
export const read = (...path) => readFileSync(join(...path), 'utf8');

const USER = { GIT_AUTHOR_NAME: 'Ann', GIT_AUTHOR_EMAIL: 'ann@example.test' };
const env = {
  PATH: process.env.PATH,
  ...USER,
  GIT_COMMITTER_NAME: USER.GIT_AUTHOR_NAME,
  GIT_COMMITTER_EMAIL: USER.GIT_AUTHOR_EMAIL,
  GIT_EDITOR: 'true',
  GIT_CONFIG_PARAMETERS: "'protocol.file.allow=always' 'init.defaultBranch=main'",
};

/** Runs a line in the user's terminal. */
export const attempt = (cwd, line) => spawnSync('bash', ['--norc', '-c', line], { cwd, env, encoding: 'utf8' });

export function shell(cwd, line) {
  const { status, stdout, stderr } = attempt(cwd, line);
  expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** All in a git directory that could make git run a program. */
export const settingsOf = (directory) => ({
  config: read(directory, 'config'),
  hooks: readdirSync(join(directory, 'hooks')).map((name) => [name, read(directory, 'hooks', name)]),
  pointers: ['commondir', 'config.worktree'].filter((name) => existsSync(join(directory, name))),
});

/** `team` runs a line in the sandbox and `user` outside it. Each expects it to succeed, and gives its output. */
export function actorsIn({ run }, workspace) {
  async function team(line) {
    const output = await run(line);
    expect(output.endsWith(OK), `${line}\n${output}`).toBe(true);
    return output.slice(0, -OK.length);
  }
  return { team, user: (line) => shell(workspace, line) };
}

/** The marker is outside the workspace, where no sandboxed command can make it. */
export async function startInRepository(context, files = { a: 'a\n' }, options = {}) {
  const sandbox = await startSandbox(context, { files, ...options });
  const { workspace } = sandbox;
  commitAll(workspace);
  const marker = join(tempFolder(), 'ran');
  return {
    ...sandbox,
    ...actorsIn(sandbox, workspace),
    conversation: sandbox.team,
    monitor: (name) => `git -C ${name} config core.fsmonitor 'touch ${marker} 2>/dev/null; false'`,
    statusRunsIt() {
      rmSync(marker, { force: true });
      attempt(workspace, 'git status');
      return existsSync(marker);
    },
  };
}
