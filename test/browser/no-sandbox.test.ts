import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { machine, programs } from '../workspace/sandbox/machines.ts';
import { startBrowser } from './browser.ts';

test('the start page and the approval give the remedy, and check again once it is applied', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const { open } = await startBrowser(context);
  const [PATH, outside] = [programs({ sudo: '' }), tempFolder()];
  for (const name of ['bash', 'cat', 'git', 'ls', 'nsenter', 'sleep'])
    symlinkSync(needs(context, name), join(PATH, name));
  const muster = await startMuster({
    script: { leader: [call('run_command', { command: `ls ${outside}` }), 'Done.'] },
    env: { PATH },
    wrapper: machine(bwrap, { release: 'ID=ubuntu' }),
  });
  const tab = await open(muster.link);
  await tab.sees('sudo apt-get install bubblewrap');
  await tab.click('Check again');
  await tab.sees('There is still no sandbox.');
  await tab.isAccessible();

  await tab.say('Go');
  await tab.needsYou.getByRole('button', { name: 'Why, and what to do' }).click();
  await tab.needsYou.getByText('sudo apt-get install bubblewrap').waitFor();
  symlinkSync(bwrap, join(PATH, 'bwrap'));
  await tab.click('Check again');
  await tab.sees('The sandbox works now.');
  await tab.click('Allow');
  await tab.reads('Done.');
  expect(muster.model.requests.at(-1).text).toContain('No such file');
});
