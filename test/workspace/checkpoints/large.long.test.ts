import { expect, test } from 'vitest';
import { needs } from '../../support/programs.ts';
import { read, run, sh, startDoing } from './support.ts';

test('in a folder of over 100,000 files, what a command changes goes back', async (context) => {
  needs(context, 'git');
  const { team, workspace } = await startDoing({ it: run('echo new > src/7/7; rm src/101/1000; echo new > src/made') });
  // Links to one file are quicker to make and to remove than files.
  sh(workspace, 'mkdir -p src/1; touch src/1/{1..1000}; for n in {2..101}; do cp -al src/1 src/$n; done');
  sh(workspace, 'rm src/7/7; echo old > src/7/7');

  const { restored, unrestorable } = await team.rewind(await team.say('Please it'));
  expect(restored).toEqual(['src/101/1000', 'src/7/7', 'src/made']);
  expect(unrestorable).toEqual([expect.stringContaining('beyond the files of the workspace')]);
  expect([read(workspace, 'src/7/7'), read(workspace, 'src/101/1000')]).toEqual(['old\n', '']);
});
