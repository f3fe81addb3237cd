import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { prepare } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { inTerminal } from '../../support/terminal.ts';
import { role, writing } from './support.ts';

test('muster run names what waits, and muster approve shows each diff and asks on a terminal', async (context) => {
  needs(context, 'bwrap');
  const files = Object.fromEntries(['A', 'B', 'C'].map((name) => [`.muster/roles/${name}.md`, role(name)]));
  const command = `${writing(files)} && printf '\\033[2JHidden' >> .muster/roles/A.md`;
  const place = await prepare({ script: { leader: [call('run_command', { command }), 'Done.'] } });
  expect((await place.launch(['run', 'Go']).ended).stderr).toMatch(/wait for your approval: .*A\.md.*muster approve/);

  const { shows, type, screen } = inTerminal(context, place, '"$@"', ['approve']);
  for (const [name, key] of Object.entries({ A: 'a', B: 'd', C: 's' })) {
    await shows(new RegExp(`\\+name: ${name}\\n.*kip\\?\\s*$`, 's'));
    // What is no choice is asked again.
    type('y', 'Enter');
    await shows(/kip\? y\n.*kip\?\s*$/);
    type(key, 'Enter');
  }
  await shows(/exit 0/);
  expect(screen()).toMatch(/\+name: A\n.*Hidden/s);
  expect(Object.keys(files).map((name) => existsSync(join(place.workspace, name)))).toEqual([true, false, true]);

  const { stdout, stderr } = await place.launch(['roles', 'list', '--json']).ended;
  const own = JSON.parse(stdout).roles.filter(({ file }) => file.startsWith(place.workspace));
  expect(own.map(({ name }) => name)).toEqual(['A']);
  expect(stderr).toContain('approval: .muster/roles/C.md.');
});
