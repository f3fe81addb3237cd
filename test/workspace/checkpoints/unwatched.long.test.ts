// Where events are missing, a rewind is as exact as where they come.
import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { onPlatform } from '../sandbox/machines.ts';
import { run, sh, startDoing } from './support.ts';

beforeEach((context) => {
  needs(context, 'git');
  needs(context, 'bwrap');
  context.skip(process.platform !== 'linux', 'It needs namespaces.');
});

/** Runs the server in namespaces of its own, after `setUp`, which changes nothing outside them. */
const after = (setUp) => ['unshare', '--map-root-user', '--mount', 'sh', '-ec', `${setUp}; exec "$@"`, 'sh'];

const SYSTEMS = {
  macOS: () => ({ env: onPlatform('darwin') }),
  'too few watches': () => ({ wrapper: after('echo 3 > /proc/sys/user/max_inotify_watches') }),
  // Like a network's, it is not among the file systems whose events are known to be complete.
  'an unknown file system': (workspace) => ({ wrapper: after(`mount -t ramfs ramfs ${workspace}`) }),
};

const FILES = `mkdir -p a b c d/e many; touch many/{1..250}; echo '*.log' > .gitignore
  for name in a/same-size b/removed c/mode d/e/moved mine; do echo old > $name; done`;
const LISTING = `find . -type f -printf '%p %m ' -exec cat {} ';' -printf '\\n' | grep -v many/ | sort`;

test.for(Object.keys(SYSTEMS))('with %s, every kind of change is found', async (system) => {
  const workspace = tempFolder();
  const { muster, team } = await startDoing(
    {
      first: run('true'),
      it: [
        run(`echo new > a/same-size; rm b/removed; chmod 600 c/mode; mv d/e d/f; mkdir g; echo new > g/made`),
        run(`echo '*.tmp' > .gitignore`),
        run('echo new > made.log; echo new > made.tmp'),
      ],
    },
    { args: ['--workspace', workspace], ...SYSTEMS[system](workspace) },
  );
  const asUser = (command) => sh(`/proc/${muster.process.child.pid}/root${workspace}`, command);
  asUser(FILES);
  const seq = await team.say('Please first');
  asUser('echo own > mine');
  const before = asUser(LISTING);
  await team.say('Please it');

  const paths = (await team.changes()).files.map(({ path }) => path);
  expect(paths).toEqual([
    '.gitignore',
    'a/same-size',
    'b/removed',
    'c/mode',
    'd/e/moved',
    'd/f/moved',
    'g/made',
    'made.log',
  ]);
  await team.rewind(seq, paths);
  asUser('rm made.tmp');
  expect(asUser(LISTING)).toBe(before);
});

test('when the queue of events overflows, the changes whose events were dropped go back', async () => {
  const length = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  const signals = tempFolder();
  const { muster, team, workspace } = await startDoing(
    {
      it: run(`cd busy; pid=$(cat ${signals}/pid); kill -STOP $pid
        for ((n = 0; n <= ${length}; n++)); do : > $((n % 2)); done
        cd ..; echo new > quiet/rewritten; echo new > quiet/made; kill -CONT $pid`),
    },
    { files: { 'busy/0': '', 'busy/1': '', 'quiet/rewritten': 'old\n' }, newProcess: true },
  );
  writeFiles(signals, { pid: `${muster.process.child.pid}` });
  expect((await team.rewind(await team.say('Please it'))).restored).toEqual(['quiet/made', 'quiet/rewritten']);
  expect(sh(workspace, 'cat quiet/*')).toBe('old\n');
});
