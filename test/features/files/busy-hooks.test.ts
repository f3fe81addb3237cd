import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call, thenNotes } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

test("a write goes ahead while a file among git's hooks keeps changing", async (context) => {
  needs(context, 'git');
  const muster = await startMuster({ script: { leader: thenNotes(call('write_file', { path: 'a', content: '' })) } });
  execFileSync('git', ['init', '--quiet', muster.workspace]);
  const writer = setInterval(() => appendFileSync(join(muster.workspace, '.git/hooks/log'), '.'), 2);
  onTestFinished(() => clearInterval(writer));
  const team = await muster.create();
  await team.send('Go');
  expect(await team.event('tool.finished')).toMatchObject({ outcome: 'ok' });
});
