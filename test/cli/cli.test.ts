import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Frame } from '../../shared/protocol/frames.ts';
import { tempFolder } from '../support/folders.ts';
import { assign, call, gate, hang } from '../support/model.ts';
import { MUSTER, prepare, startMuster, startTeam } from '../support/muster.ts';
import { needs } from '../support/programs.ts';

const script = { leader: [assign('Dig', { wait: true }), 'The answer.'], Worker_1: ['Dug.\x1b[2J'] };

test('run prints progress on stderr and the answer alone on stdout', async () => {
  const { launch } = await prepare({ script });
  const { code, stdout, stderr } = await launch(['run', 'Go']).ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'The answer.\n' });
  expect(stderr).toMatch(/leader → Worker_1 \(task\): Dig.*Worker_1 is working.*Dug\.\\u\{1b\}/s);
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
    ['run'],
    ['run', ' '],
    ['run', 'Go', '--role', 'wizard'],
    ['serve', '--port', 'x'],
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
  const program = needs(context, 'tmux');
  const finish = gate();
  const { folders, environment, workspace, model } = await prepare({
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
  const socket = `${tempFolder()}/tmux`;
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-S', socket, ...args], { env: environment, encoding: 'utf8' });
  const screen = () => tmux('capture-pane', '-p');
  tmux(
    'new-session',
    '-d',
    'sh',
    '-c',
    '"$@"; echo "exit $?"; read line',
    'sh',
    process.execPath,
    MUSTER,
    ...folders,
    'run',
    'Go',
  );
  onTestFinished(() => tmux('kill-server'));

  await expect.poll(screen).toMatch(/leader waiting on Worker_1\n└─ Worker_1 working Digging deep/);
  finish.open();
  await expect.poll(screen).toMatch(/command: touch ran\n.*Allow\?/s);
  tmux('send-keys', 'y', 'Enter');
  await expect.poll(screen).toMatch(/Worker_1 asks: Deeper\?\n>/);
  tmux('send-keys', 'No deeper', 'Enter');
  await expect.poll(screen).toMatch(/leader idle\n└─ Worker_1 idle\nThe answer\.\nexit 0/);
  expect(readdirSync(workspace)).toEqual(['ran']);
  expect(model.requestsOf('Worker_1')[1].last).toContain('No deeper');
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
