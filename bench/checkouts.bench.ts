import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../test/support/folders.ts';
import { assign, times } from '../test/support/model.ts';
import { COMMIT, run, sh, startDoing } from '../test/workspace/checkpoints/support.ts';
import { mediansOf, report, time } from './support/measure.ts';

const RUNS = 3;
const TEXT = 'export const line = "of a source file";\n'.repeat(25);
const filesOf = (count, nameOf) => Object.fromEntries(times(count, (index) => [nameOf(index), `// ${index}\n${TEXT}`]));
const sourceFile = (index) => `src/${index % 50}/${index % 1000}/${index}.ts`;
const packageFile = (index) => `node_modules/package-${index % 500}/lib/${index % 4}/${index}.js`;

/**
 * From the leader's reply that assigns the task, to the member's first request and to the one after its first command,
 * which waits for the dependencies.
 */
async function measure(workspace) {
  const at = {};
  const noting = (name, reply) => () => {
    at[name] = performance.now();
    return reply;
  };
  const leader = ({ last }) =>
    last.includes('Go') ? noting('assigned', assign('Work', { isolated: true }))() : 'Done.';
  const Worker_1 = ({ last }) =>
    last.includes('Exit code')
      ? noting('ran', 'Done.')()
      : noting('ready', run('git status -s; ls node_modules/package-0'))();
  const { create, muster } = await startDoing({}, { permissions: 'workspace', script: { leader, Worker_1 } });
  const team = await create({ workspace });
  await team.say('Go');
  expect(team.all('tool.finished', { agent: 'Worker_1' })[0].output).toMatch(/^lib\n/);
  await muster.kill();
  // The clean-up after a test has too little time for so many files.
  sh(muster.environment.HOME, 'rm -rf .local; sync');
  return { ready: at.ready - at.assigned, command: at.ran - at.assigned };
}

test('checkouts', async () => {
  const rows = [];
  for (const [sources, installed] of [
    [20_000, 30_000],
    [50_000, 30_000],
  ]) {
    const workspace = tempFolder({ '.gitignore': 'node_modules\n' });
    writeFiles(workspace, { ...filesOf(sources, sourceFile), ...filesOf(installed, packageFile) });
    sh(workspace, `git init -q; git config gc.auto 0; git -c core.bigFileThreshold=0 add -A; ${COMMIT}; sync`);
    const runs = [];
    for (let count = 0; count < RUNS; count++) runs.push(await measure(workspace));
    const copy = tempFolder();
    const copying = await time(() => sh(workspace, `cp -a src node_modules ${copy}`));
    sh(copy, 'rm -rf src node_modules');
    sh(workspace, 'rm -rf src node_modules .git');
    const { ready, command } = mediansOf(runs);
    rows.push({
      'tracked files': sources,
      'installed files': installed,
      'to the first request ms': Math.round(ready),
      'to the end of the first command ms': Math.round(command),
      'cp -a ms': Math.round(copying),
    });
  }
  report('Checkouts', rows);
});
