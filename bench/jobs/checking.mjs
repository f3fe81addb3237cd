// What the jobs' hidden checks are made of. A check throws if the work is wrong.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A job's workspace, for its `prepare` and its `check`. */
export const projectAt = (folder) => ({
  read: (file) => readFileSync(join(folder, file), 'utf8'),
  write(file, text) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  },
  /** The model wrote what this runs, so it gets no network and can write only in the workspace. */
  run(command, input) {
    const sandbox = ['--ro-bind', '/', '/', '--dev', '/dev', '--tmpfs', '/tmp', '--bind', folder, folder];
    const options = { cwd: folder, input, encoding: 'utf8', stdio: 'pipe', timeout: 60_000 };
    return execFileSync('bwrap', [...sandbox, '--unshare-all', '--die-with-parent', 'sh', '-c', command], {
      ...options,
      env: { PATH: process.env.PATH, PYTHONDONTWRITEBYTECODE: '1' },
    });
  },
  git: (...args) =>
    execFileSync('git', ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', ...args], {
      cwd: folder,
      stdio: 'pipe',
    }),
});

/** Whole numbers below `count`, the same in every run. */
export function picker(seed) {
  let state = seed;
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
}
