// In a large repository, a first snapshot takes what it can from the user's packs.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, contents, run, sh, startDoing } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

/** Beside plain files, each kind whose bytes or permissions are not those that the repository holds. */
const PROJECT = `mkdir -p src; for n in {1..300}; do echo $n > src/$n; done
  printf 'a\\r\\nb\\r\\n' > crlf; echo lower > filtered; echo latin > $'caf\\xe9'; ln -s crlf link
  for name in private shared tool dirty staged assumed; do echo $name > $name; done
  chmod 600 private; chmod 664 shared; chmod 750 tool
  printf 'crlf text\\nfiltered filter=upper\\n' > .gitattributes; git config filter.upper.clean 'tr a-z A-Z'
  sleep 0.05; ${COMMIT}; git repack -qad; git update-index --assume-unchanged assumed
  echo DIRTY > dirty; echo loose > staged; echo other > assumed; echo new > untracked; sleep 0.05; git add staged`;

test.for([
  ['', 2],
  ['packages/app', 4],
])('all goes back byte for byte, though the repository has gone (folder "%s", index %i)', async ([folder, version]) => {
  const top = tempFolder({ outside: '', [join(folder, 'plain')]: 'plain' });
  const workspace = join(top, folder);
  sh(top, 'git init -q');
  sh(workspace, `${PROJECT}; git update-index --index-version ${version}`);
  const filesOf = () => Object.entries(contents(workspace)).filter(([path]) => !/^\.git(\/|$)/.test(path));
  const before = filesOf();
  const { muster, team } = await startDoing({ it: run('rm -r *') }, { args: ['--workspace', workspace] });

  const seq = await team.say('Please it');
  const [pack] = readdirSync(join(top, '.git/objects/pack')).filter((name) => name.endsWith('.pack'));
  expect(sh(muster.data, 'ls checkpoints/*/objects/pack')).toContain(pack);
  expect(Number(sh(muster.data, 'git --git-dir=$(ls -d checkpoints/*) ls-files | wc -l'))).toBeGreaterThan(300);
  sh(top, 'rm -rf .git');
  expect((await team.rewind(seq)).kept).toEqual([]);
  expect(filesOf()).toEqual(before);
});
