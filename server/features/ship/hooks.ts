import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tryStat } from '../../workspace/files/paths.ts';
import { gitPaths } from '../../workspace/git/git-paths.ts';

/** Those that can stop or change a commit or a push. */
const CHECKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'pre-push'];
/** All that Git LFS's own hook does, which a push from here does too. */
const ONLY_LFS = /^#!.*\n(command -v git-lfs .*\n)?git lfs pre-push "\$@"\s*$/;

/** The names of the hooks that the user's own git would run, and that ours does not. */
export async function skippedHooks(workspace: string): Promise<string[]> {
  const { hooks: places } = await gitPaths(workspace);
  const isCheck = (file: string): boolean =>
    Boolean(tryStat(file)?.isFile()) && !ONLY_LFS.test(readFileSync(file, 'utf8'));
  return CHECKS.filter((name) => places.some((place) => isCheck(basename(place) === name ? place : join(place, name))));
}
