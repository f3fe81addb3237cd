import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, call, times } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { watch } from '../../support/viewer.ts';

const git = (folder, ...args) =>
  execFileSync('git', ['-C', folder, '-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args]).toString();

function repository(context, files) {
  needs(context, 'git');
  const folder = tempFolder(files);
  git(folder, 'init', '-q', '-b', 'tides');
  git(folder, 'add', '.');
  git(folder, 'commit', '-qm', 'First');
  return folder;
}

test('an agent is told the system and the state of git once, after all that a provider caches', async (context) => {
  const workspace = repository(context, { 'a.txt': 'A', '.gitignore': 'built\n' });
  writeFiles(workspace, { 'a.txt': 'Changed', 'née.txt': '', built: '' });
  const { team, model } = await startTeam({
    args: ['--workspace', workspace],
    script: {
      leader: [
        [call('write_file', { path: 'b.txt', content: 'B' }), assign('Work', { wait: true })],
        'Done.',
        'Again.',
      ],
      Worker_1: ['Worked.'],
    },
  });
  await team.reaches('idle');
  await team.send('More');
  await team.event('round.finished', { text: 'Again.' });
  const [first, , last] = model.requestsOf('leader');
  expect(first.last).toContain(`${machine()}.`);
  expect(first.last).toMatch(/branch tides, with uncommitted changes:\n M a\.txt\n\?\? née\.txt\n(?!\?\?)/);
  expect(first.body.messages[0].content).not.toContain('tides');
  expect(last.body.messages.slice(0, 2)).toEqual(first.body.messages);
  expect(last.last).not.toContain('tides');
  expect(model.requestsOf('Worker_1')[0].last).toContain('?? b.txt');
});

test('any state of a repository is told briefly, runs none of its filters, and is kept from viewers', async (context) => {
  const folder = repository(context, { 'app/a.txt': 'A', '.gitattributes': '* filter=mark\n' });
  const workspace = join(folder, 'app');
  const muster = await startMuster({ args: ['--workspace', workspace], script: { leader: () => 'Done.' } });
  let team;
  async function told() {
    team = await muster.create();
    await team.send('Go');
    await team.reaches('idle');
    return muster.model.requests.at(-1).last;
  }
  writeFiles(folder, { 'beside.txt': '' });
  expect(await told()).toContain('branch tides, clean.');

  git(folder, 'checkout', '-q', '--detach');
  const head = git(folder, 'rev-parse', 'HEAD').slice(0, 12);
  const mark = join(tempFolder(), 'ran');
  git(folder, 'config', 'filter.mark.clean', `touch ${mark}; cat`);
  writeFiles(workspace, { 'a.txt': 'B', ...Object.fromEntries(times(30, (index) => [`diary-${index}`, ''])) });
  expect(await told()).toMatch(new RegExp(`detached at ${head}.*\n M a.txt\n(.*diary.*\n){19}… and 11 more`));
  expect(existsSync(mark)).toBe(false);

  await team.request('share', { shared: true });
  const body = JSON.stringify({ name: 'Vera', access: 'viewer' });
  const { token } = await (await muster.api('/tokens', { method: 'POST', body })).json();
  const frames = JSON.stringify((await watch(muster.connect({ token }), team.conversation, 0)).frames);
  expect([frames.includes('Done.'), frames.includes('diary')]).toEqual([true, false]);
  const headers = { authorization: `Bearer ${token}` };
  const inspected = await fetch(`${muster.url}/api/conversations/${team.conversation}/context?agent=leader`, {
    headers,
  });
  expect(await inspected.text()).not.toContain('diary');
});
