import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Frame } from '../../shared/protocol/frames.ts';
import { tempFolder } from '../support/folders.ts';
import { assign, call, gate, hang } from '../support/model.ts';
import { prepare, startMuster, startTeam } from '../support/muster.ts';
import { inTerminal } from '../support/terminal.ts';

const script = { leader: [assign('Dig', { wait: true }), 'The answer.'], Worker_1: ['Dug.\x1b[2J'] };

test('run prints progress and what waits for trust on stderr, and the answer alone on stdout', async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const { launch } = await prepare({ script, files: { '.claude/settings.json': JSON.stringify({ hooks }) } });
  const { code, stdout, stderr } = await launch(['run', 'Go']).ended;
  expect(stderr).toContain('hooks wait until you trust it');
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'The answer.\n' });
  expect(stderr).toMatch(/leader → Worker_1 \(task\)\n {2}Dig.*Worker_1 → leader \(result\)\n {2}Dug\.\\u\{1b\}/s);
});

test('run --json prints each event frame on a line', async () => {
  const { launch } = await prepare({ script });
  const frames = (await launch(['run', 'Go', '--json']).ended).stdout
    .trim()
    .split('\n')
    .map((line) => Frame.parse(JSON.parse(line)));
  expect(frames.map(({ seq }) => seq)).toEqual(frames.map((_, index) => index + 1));
  expect(frames.at(-1).event).toEqual({ type: 'conversation.state', state: 'idle' });
});

test('without a terminal, approvals and questions are refused rather than awaited', async () => {
  const calls = [
    call('run_command', { command: 'touch ran', escalate: true }),
    call('ask', { to: 'user', question: 'Sure?' }),
  ];
  const { launch, model, workspace } = await prepare({ script: { leader: [calls, 'Could not.'] } });
  const { code, stdout, stderr } = await launch(['run', 'Go']).ended;
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'Could not.\n' });
  expect(stderr).toMatch(
    /no person to ask:\n {2}leader wanted to use run_command \(touch ran\).*\n {2}leader asked: Sure\?/,
  );
  expect(model.requests[1].last).toMatch(/Nobody is there.*from="system".*No answer will come/s);
  expect(readdirSync(workspace)).toEqual([]);
});

test('run exits with 1 when the conversation pauses or is interrupted, and 2 for wrong usage', async () => {
  const { launch, model } = await prepare({ script: { leader: [{ status: 401, error: 'Bad key' }, hang()] } });
  expect(await launch(['run', 'Go']).ended).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Bad key'),
  });
  const interrupted = launch(['run', 'Go']);
  await expect.poll(() => model.requests.length).toBe(2);
  interrupted.child.kill('SIGINT');
  expect(await interrupted.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('You stopped the team') });
  for (const args of [
    [],
    ['sevre'],
    ['run', 'Go', '--continue', '--role', 'worker'],
    ['run', 'Go', '--resume', 'no-such-id'],
    ['run'],
    ['run', ' '],
    ['run', 'Go', '--role', 'wizard'],
    ['serve', '--port', 'x'],
    ['serve', '--host', ''],
    ['serve', '--permissions', 'all'],
    ['serve', '--workspace', '/no/such'],
  ])
    expect((await launch(args).ended).code, args.join(' ')).toBe(2);
});

test('run joins the server that holds the data folder, and a second serve prints its link', async () => {
  const muster = await startMuster({ script });
  const elsewhere = tempFolder();
  expect(await muster.launch(['run', 'Go', '--workspace', elsewhere]).ended).toMatchObject({
    code: 0,
    stdout: 'The answer.\n',
  });
  expect((await (await muster.api('/conversations')).json()).conversations).toMatchObject([{ workspace: elsewhere }]);
  const stdout = `Muster is ready: ${muster.link}&workspace=${encodeURIComponent(elsewhere)}\n`;
  expect(await muster.launch(['serve', '--workspace', elsewhere]).ended).toMatchObject({ code: 0, stdout });
});

test('alone, run leaves other conversations as they are, and stays up for a run that joined it', async () => {
  const [first, second] = [gate(), gate()];
  const { muster, team, model } = await startTeam({
    script: { leader: [hang('Old work'), { text: 'First.', until: first }, { text: 'Second.', until: second }] },
  });
  await team.streams('Old work');
  await muster.kill();
  const owner = muster.launch(['run', 'One']);
  await expect.poll(() => model.requests.length).toBe(2);
  const guest = muster.launch(['run', 'Two']);
  await expect.poll(() => model.requests.length).toBe(3);
  first.open();
  await expect.poll(() => owner.output.stdout).toBe('First.\n');
  second.open();
  expect(await guest.ended).toMatchObject({ code: 0, stdout: 'Second.\n' });
  expect((await owner.ended).code).toBe(0);
  expect(model.requests).toHaveLength(3);
});

test('a port that is in use is named', async () => {
  const { port } = new URL((await startMuster()).url);
  const { launch } = await prepare();
  expect(await launch(['serve', '--port', port]).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
});

test('roles list gives the roles and the refused files, and exits with 0', async () => {
  const { launch } = await prepare({ roles: { 'bad.md': '---js\n{}\n---\n' } });
  const { code, stdout } = await launch(['roles', 'list', '--json']).ended;
  const { roles, refused } = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(roles.map(({ id }) => id)).toEqual([
    'approval-reviewer',
    'brainstormer',
    'code-reviewer',
    'full-stack-engineer',
    'generalist',
    'goal-reviewer',
    'researcher',
    'team-leader',
    'ui-operator',
    'worker',
    'workflow-reviewer',
  ]);
  expect(refused).toMatchObject([{ file: expect.stringContaining('bad.md') }]);
  expect((await launch(['roles', 'list']).ended).stdout).toMatch(
    /code-reviewer \(Code Reviewer\).*Refused: .*bad\.md/s,
  );
});

test('on a terminal, run shows the live tree and takes an approval and an answer', async (context) => {
  const finish = gate();
  const place = await prepare({
    script: {
      leader: [assign('Dig', { wait: true }), 'The answer.'],
      Worker_1: [
        [
          { text: 'Digging deep', until: finish },
          call('run_command', { command: 'touch ran', escalate: true }),
          call('ask', { to: 'user', question: 'Deeper?' }),
        ],
        'Dug.',
      ],
    },
  });
  const { shows, type, screen } = inTerminal(context, place);

  await shows(/leader waiting on Worker_1\n└─ . Worker_1 working.* Digging deep/);
  finish.open();
  await shows(/command: touch ran\n.*Allow Worker_1 to use run_command\?/s);
  type('y', 'Enter');
  await shows(/Worker_1 asks: Deeper\?\n>/);
  type('No deeper', 'Enter');
  await shows(/✓ Worker_1 Run touch ran.*● The answer\.\nexit 0/s);
  expect(screen().match(/The answer/g)).toHaveLength(1);
  expect(readdirSync(place.workspace)).toEqual(['ran']);
  expect(place.model.requestsOf('Worker_1')[1].last).toContain('No deeper');
});

test('run shows edits and commands, and returns to a conversation with --continue or --resume', async () => {
  const edit = call('edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' });
  const { launch, model } = await prepare({
    files: { 'a.txt': 'old\n' },
    script: {
      leader: ['Other.', ['Editing.', edit, call('run_command', { command: 'cat a.txt' })], 'One.', 'Two.', 'Three.'],
    },
  });
  const none = await launch(['run', 'Go', '--continue']).ended;
  expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining('no conversation to continue') });
  const { conversation } = JSON.parse((await launch(['run', 'Older job', '--json']).ended).stdout.split('\n')[0]);
  expect((await launch(['run', 'Newer job']).ended).stderr).toMatch(
    /^> Newer job\n● Editing\.\n✓ Edit a\.txt\n {4}-old\n {4}\+new\n✓ Run cat a\.txt\n {4}new\n/,
  );

  // A first message that is refused leaves an empty conversation, which is not the one to continue.
  expect((await launch(['run', '/typo']).ended).code).toBe(2);
  const more = await launch(['run', 'And', 'more', '--continue']).ended;
  expect(more).toEqual({ code: 0, stdout: 'Two.\n', stderr: '> And more\n' });
  expect(model.requests.at(-1).text).toContain('Newer job');
  expect((await launch(['run', 'Again', '--resume', conversation]).ended).stdout).toBe('Three.\n');
  expect(model.requests.at(-1).text).toContain('Older job');
});

test('serve waits for a lone run to end rather than print a link that would die', async () => {
  const finish = gate();
  const { launch, model } = await prepare({ script: { leader: [{ text: 'Done.', until: finish }] } });
  const running = launch(['run', 'Go']);
  await expect.poll(() => model.requests.length).toBe(1);
  const serving = launch(['serve', '--port', '0']);
  await expect.poll(() => serving.output.stderr).toContain('Waiting');
  finish.open();
  await running.ended;
  await expect.poll(() => serving.output.stdout).toContain('Muster is ready');
  expect((await fetch(new URL('/healthz', serving.output.stdout.split(' ').at(-1)))).ok).toBe(true);
});

test('run ends when its conversation is deleted', async () => {
  const muster = await startMuster({ script: { leader: [hang()] } });
  const running = muster.launch(['run', 'Go']);
  await expect.poll(() => muster.model.requests.length).toBe(1);
  const [{ id }] = (await (await muster.api('/conversations')).json()).conversations;
  await muster.connect().request('delete', { conversation: id });
  expect(await running.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('was deleted') });
});

test('output that cannot be written stops the team, and fails the command', async () => {
  const finish = gate();
  const muster = await startMuster({ script: { leader: [[call('list_files'), { until: finish }], hang()] } });
  const running = muster.launch(['run', 'Go', '--json']);
  await expect.poll(() => muster.model.requests.length).toBe(1);
  running.child.stdout.destroy();
  finish.open();
  expect((await running.ended).code).toBe(1);
  expect((await (await muster.api('/conversations')).json()).conversations).toMatchObject([{ state: 'paused' }]);
  expect(await muster.launch(['roles', 'list'], ['sh', '-c', '"$@" 1</dev/null', 'sh']).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('The output could not be written'),
  });
});

test('a current folder that has been deleted is named', async () => {
  const { launch } = await prepare();
  const inDeletedFolder = ['sh', '-c', 'cd "$0" && rmdir "$0" && exec "$@"', tempFolder()];
  expect((await launch(['check'], inDeletedFolder).ended).stderr).toMatch(
    /^muster: The current folder has been deleted/,
  );
});
