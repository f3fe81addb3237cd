import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, contents, edit, read, run, sh, startDoing, write } from '../checkpoints/support.ts';
import { checkoutsIn, held, isolated, resultOf } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

const STAGED = 'git rev-parse HEAD; git ls-files --stage';
const filesOf = (folder) => Object.entries(contents(folder)).filter(([path]) => !path.startsWith('.git/'));
const LINES = 'one\n2\n3\n4\n5\n6\nseven\n';

test('two members work apart on the uncommitted tree, both are merged with no commit, and a rewind covers it', async (context) => {
  needs(context, 'bwrap', 'sandbox-exec');
  const [first, second] = [held('First.'), held('Second.')];
  const { muster, team, model, workspace } = await startDoing(
    { it: [isolated, isolated] },
    {
      permissions: 'workspace',
      files: {
        '.gitignore': 'node_modules\ndist/\n.env\n',
        'a.txt': 'old',
        'gone/file': 'x',
        tool: 'x',
        '.env': 'PIN=1',
        'own/index.js': 'module.exports = "old"',
        'node_modules/dep/index.js': 'module.exports = "installed"',
        'dist/forced.js': 'forced',
      },
      script: {
        Worker_1: [
          [
            edit('a.txt', 'one', 'ONE'),
            edit('own/index.js', 'old', 'new'),
            run(
              `cat untracked dist/forced.js; node -p 'require("dep") + require("own")'; git status -s; git diff; ls -a`,
            ),
          ],
          first.reply,
        ],
        Worker_2: [
          [
            edit('a.txt', 'seven', 'SEVEN'),
            write('dist/report', 'kept'),
            run('rm -r gone; chmod +x tool; git commit -qam Mine'),
          ],
          second.reply,
        ],
      },
    },
  );
  sh(workspace, `ln -s ../own node_modules/own; git init -q; git add -f dist; ${COMMIT}`);
  writeFiles(workspace, { 'a.txt': LINES, untracked: 'untracked ', 'site.key': 'private' });
  const [before, staged] = [filesOf(workspace), sh(workspace, STAGED)];

  const seq = await team.begin('Please it');
  await Promise.all([first.asked, second.asked]);
  expect(team.all('tool.finished').filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
  expect(filesOf(workspace)).toEqual(before);
  const { last } = model.requestsOf('Worker_1')[1];
  expect(last).toContain('untracked forcedinstallednew\n M a.txt\n M own/index.js\ndiff');
  expect(last).toContain('+ONE');
  expect(last).not.toMatch(/\.env|site\.key/);

  first.release();
  second.release();
  expect(await resultOf(team, 'Worker_1')).toMatchObject({
    text: 'First.',
    remarks: ['Merged into the project: a.txt, own/index.js.'],
  });
  const { remarks } = await resultOf(team, 'Worker_2');
  expect(read(/kept in (\S+):/.exec(remarks[0])[1], 'dist/report')).toBe('kept');
  expect(read(workspace, 'a.txt')).toBe(LINES.toUpperCase());
  expect(sh(workspace, 'test -x tool; test ! -e gone; echo yes')).toBe('yes\n');
  expect(sh(workspace, STAGED)).toBe(staged);
  expect(checkoutsIn(muster)).toEqual([]);

  await team.rewind(seq);
  expect(filesOf(workspace)).toEqual(before);
});

test('a conflict changes nothing in the project, and comes back with markers until it is settled', async () => {
  const [first, second, settled] = [held('First.'), held('Second.'), held('Still second.')];
  const { muster, team, model, workspace } = await startDoing(
    { it: [isolated, isolated] },
    {
      files: { 'a.txt': LINES, binary: '\0base', doomed: 'base\n' },
      script: {
        Worker_1: [run(`sed -i.old s/one/first/ a.txt; rm a.txt.old doomed; printf '\\0first' > binary`), first.reply],
        Worker_2: [
          [
            edit('a.txt', 'one', 'second'),
            write('extra', 'x'),
            run(`printf '\\0second' > binary; echo more >> doomed`),
          ],
          second.reply,
          settled.reply,
          run(`echo both > a.txt; rm binary.muster-conflict; echo saved > doomed`),
          'Settled.',
        ],
      },
    },
  );
  await team.begin('Please it');
  await second.asked;
  first.release();
  await resultOf(team, 'Worker_1');
  const before = contents(workspace);
  second.release();
  await settled.asked;

  const [checkout] = checkoutsIn(muster);
  expect(contents(workspace)).toEqual(before);
  expect(model.requestsOf('Worker_2')[2].last).toContain('a.txt: the project has changed it meanwhile');
  expect(read(checkout, 'a.txt')).toMatch(/^<{7} your checkout\nsecond\n={7}\nfirst\n>{7} the project\n2\n/);
  expect(read(checkout, 'doomed')).toContain('base\nmore\n=======\n>');
  expect([read(checkout, 'binary'), read(checkout, 'binary.muster-conflict')]).toEqual(['\0second', '\0first']);

  settled.release();
  await resultOf(team, 'Worker_2');
  expect(team.all('result.returned')[1].reason).toContain('a.txt: it still has conflict markers');
  expect(
    readdirSync(workspace)
      .sort()
      .map((name) => read(workspace, name)),
  ).toEqual(['both\n', '\0second', 'saved\n', 'x']);
});

test('a checkout outlasts a crash and a stop, a merge that a crash cut short is completed, and deleting removes it', async () => {
  const { muster, team, workspace } = await startDoing(
    { it: [isolated, isolated] },
    {
      files: { 'a.txt': LINES },
      script: {
        Worker_1: [[edit('a.txt', 'one', 'ONE'), write('b', 'b')], hang('Half'), 'Whole.'],
        Worker_2: [write('unmerged', 'x'), hang('Never')],
      },
    },
  );
  await team.begin('Please it');
  await Promise.all([team.streams('Half'), team.streams('Never')]);
  await team.stop({ agent: 'Worker_2', dismiss: true });
  await muster.kill();
  writeFiles(workspace, { 'a.txt': LINES.toUpperCase() });
  await muster.start();
  await resultOf(team, 'Worker_1');
  expect([read(workspace, 'a.txt'), read(workspace, 'b')]).toEqual([LINES.toUpperCase(), 'b']);

  const [checkout] = checkoutsIn(muster);
  expect(read(checkout, 'unmerged')).toBe('x');
  await team.request('delete');
  expect(readdirSync(join(muster.environment.HOME, '.local/state/muster/checkouts'))).toEqual([]);
});

test('a merge carries nothing to a protected path or through a link, and runs nothing that the member planted', async () => {
  const outside = tempFolder({ secret: 'outside' });
  const trap = `touch ${outside}/sprung; cat`;
  const plant = `git config core.fsmonitor '${trap}'; git config filter.trap.clean '${trap}'; echo '* filter=trap' > .gitattributes`;
  const returned = held('Again.');
  const { team, workspace } = await startDoing(
    { it: isolated },
    {
      files: { 'lib/secret': 'inside' },
      script: {
        Worker_1: [
          run(
            `${plant}; echo {} > .mcp.json; echo x > shared.gitconfig; rm -r lib; ln -s ${outside} lib; mkdir out; touch out/made`,
          ),
          'Finished.',
          run('rm shared.gitconfig'),
          returned.reply,
          run('rm -r out'),
          'At last.',
        ],
      },
    },
  );
  sh(workspace, `git init -q; git config include.path ../shared.gitconfig; ${COMMIT}`);
  await team.begin('Please it');
  await returned.asked;
  expect(team.all('result.returned')[0].reason).toContain('protected, and no merge changes them: shared.gitconfig.');
  expect(readdirSync(workspace)).toEqual(['.git', 'lib']);
  sh(workspace, `ln -s ${outside} out`);
  returned.release();
  await resultOf(team, 'Worker_1');
  expect(JSON.stringify(team.events)).toMatch(/wait for the user's approval[^"]*: \.mcp\.json/);
  expect(team.all('result.returned')[1].reason).toContain('out/made: out is not a folder in the project');
  expect(contents(workspace).lib).toBe(`link to ${outside}`);
  expect(readdirSync(outside)).toEqual(['secret']);
});

test('a second task gets a fresh checkout, with nested repositories in it, and a deleted one is named', async () => {
  const last = held('Five times.');
  const deleting = [
    ...[run('echo 5 >> nested/a; rm -r "$PWD"'), 'Thrice.'],
    ...[run('echo 6 >> nested/a; cd ../..; rm -rf "$PWD"'), 'Four times.'],
    ...[run('echo 7 >> nested/a'), last.reply, 'Six times.'],
  ];
  const again = assign('More', { to: 'Worker_1', wait: true });
  const { muster, team, workspace } = await startDoing(
    { it: isolated, again },
    {
      files: { 'nested/a': '1\n' },
      script: { Worker_1: [run('echo 2 >> nested/a'), 'Once.', run('echo 4 >> nested/a'), 'Twice.', ...deleting] },
    },
  );
  sh(workspace, `cd nested; git init -q; ${COMMIT}`);
  await team.say('Please it');
  sh(workspace, 'echo 3 >> nested/a');
  await team.say('Please again');
  expect(read(workspace, 'nested/a')).toBe('1\n2\n3\n4\n');
  // First its files are deleted, then its whole folder, and then that during the member's last reply.
  await team.say('Please again');
  await team.say('Please again');
  const said = team.say('Please again');
  await last.asked;
  rmSync(join(muster.environment.HOME, '.local/state/muster/checkouts'), { recursive: true });
  last.release();
  await said;
  await team.say('Please again');
  const results = team.all('message.queued', { kind: 'result' });
  expect(results.map(({ remarks }) => /was deleted/.test(remarks))).toEqual([false, false, true, true, true, false]);
});

test('a checkout that would lie inside the project is refused, with the remedy', async () => {
  const state = join(tempFolder(), 'state');
  const { create } = await startDoing({ it: isolated }, { env: { XDG_STATE_HOME: state } });
  const team = await create({ workspace: dirname(state) });
  await team.say('Please it');
  expect(team.all('message.queued', { kind: 'failure' })[0].text).toContain('Set XDG_STATE_HOME');
});

test('a merge names the packages that it drops', async () => {
  const { team } = await startDoing(
    { it: isolated },
    {
      files: { '.gitignore': 'node_modules\n', 'node_modules/@a/old/index.js': '' },
      script: { Worker_1: [run('cd node_modules; mkdir @a/new .cache; touch @a/new/index.js .cache/a'), 'Done.'] },
    },
  );
  await team.say('Please it');
  expect((await resultOf(team, 'Worker_1')).remarks[0]).toMatch(
    /dropped, so install them in the project: node_modules\/@a\/new\.$/,
  );
});
