import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { assign, call, gate, hang, thenNotes } from '../support/model.ts';
import { MUSTER, prepare } from '../support/muster.ts';
import { inTerminal } from '../support/terminal.ts';

const after = (producer) => ['sh', '-c', `${producer} | "$@"`, 'sh'];

/** Runs it as a program does that leaves stdin open. */
function withOpenPipe({ folders, environment }) {
  const child = spawn(process.execPath, [MUSTER, ...folders, 'run', 'Review'], { env: environment });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { stdin: child.stdin, ended: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

test.each([
  ['at once', 'echo "+ café"'],
  ['as UTF-16', String.raw`printf '\377\376+\0 \0c\0a\0f\0\351\0'`],
  ['as Windows-1252', String.raw`printf '+ caf\351 cr\350me, d\351j\340 pr\352t pour le gar\347on fran\347ais\n'`],
  ['after a wait', '(sleep 2; echo "+ café")'],
])('input that is piped in %s joins the task', async (_, producer) => {
  const { launch, model } = await prepare({ script: { leader: ['Fine.'] } });
  expect(await launch(['run', 'Review'], after(producer)).ended).toMatchObject({ code: 0, stdout: 'Fine.\n' });
  expect(model.requests[0].last).toContain('Review\n\n+ café');
});

test('endless input is refused, with the limit and what to do', async () => {
  const { launch } = await prepare({ script: {} });
  expect(await launch(['run', 'Review'], after('yes')).ended).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/200000 characters.*Save it as a file/),
  });
});

test('a pipe that stays open and silent holds nothing up, and is mentioned', async () => {
  const { ended } = withOpenPipe(await prepare({ script: { leader: ['Fine.'] } }));
  expect(await ended).toEqual({ code: 0, stdout: 'Fine.\n', stderr: expect.stringContaining('before its input did') });
});

test('a pipe that never stops writing does not keep the team from starting', async () => {
  const { stdin, ended } = withOpenPipe(await prepare({ script: { leader: () => 'Fine.' } }));
  const writer = setInterval(() => stdin.on('error', () => {}).write('A line.\n'), 2000);
  stdin.write('A line.\n');
  expect(await ended.finally(() => clearInterval(writer))).toMatchObject({ code: 0, stdout: 'Fine.\n' });
});

test('input that comes after the team has begun reaches it', async () => {
  const place = await prepare({ script: { leader: [hang('Looking'), 'Fine.'] } });
  const { stdin, ended } = withOpenPipe(place);
  await expect.poll(() => place.model.requests).toHaveLength(1);
  stdin.end('+ late line\n');
  expect(await ended).toEqual({ code: 0, stdout: 'Fine.\n', stderr: expect.not.stringContaining('before its input') });
  expect(place.model.requests[1].last).toContain('+ late line');
});

test.for([
  ['alone', '"$@"'],
  ['after a pipe', 'echo notes | "$@"'],
])('a line typed while it runs %s goes to the team and not to the shell', async ([, line], context) => {
  const place = await prepare({ script: { leader: [hang('Using tabs'), 'Spaces it is.'] } });
  const { type, shows } = inTerminal(context, place, line);
  await shows(/Using tabs.*Type to redirect/s);
  type('Use spaces', 'Enter');
  await shows(/● Spaces it is\.\nexit 0/);
  expect(place.model.requests[1].last).toContain('Use spaces');
  type('next', 'Enter');
  await shows('the shell got: next');
});

test('a typed line can name a member, a wrong name is refused, and Ctrl-C stops the team', async (context) => {
  const place = await prepare({
    script: { leader: thenNotes(assign('Dig', { wait: true })), Worker_1: [hang('Digging'), hang('Going left')] },
  });
  const { type, shows } = inTerminal(context, place);
  await shows(/Digging.*Type to redirect/s);
  type('@Nobody go right', 'Enter');
  await shows(/Not sent\. Nobody on the team is called “Nobody”.*> @Nobody go right/s);
  type('C-u', '@Worker_1 go left', 'Enter');
  await shows('Going left');
  expect(place.model.requestsOf('Worker_1')[1].last).toContain('go left');
  type('half a thou', 'C-c');
  await shows(/Not sent, because the run ended first: half a thou.*You stopped the team.*exit 1/s);
});

test('a line that was begun before a question is not its answer, and each answer goes to its own', async (context) => {
  const asking = gate();
  const ask = (question) => call('ask', { to: 'user', question });
  const place = await prepare({
    script: {
      leader: thenNotes(assign('Dig', { wait: true })),
      Worker_1: thenNotes([{ text: 'Thinking', until: asking }, ask('Drop the database?'), ask('Add a README?')]),
    },
  });
  const { type, shows, screen } = inTerminal(context, place, `"$@" --json > ${place.workspace}/events`);
  await shows(/Thinking.*Type to redirect/s);
  type('yes');
  await shows('> yes');
  asking.open();
  await shows(/The team needs you.*\n> yes/);
  expect(screen()).not.toContain('asks: Drop the database?');
  type('Enter');
  await shows(/asks: Drop the database\?\n>/);
  type('Never', 'Enter');
  await shows(/asks: Add a README\?\n>/);
  type('Please', 'Enter');
  await shows('exit 0');

  const lines = readFileSync(`${place.workspace}/events`, 'utf8').trim().split('\n');
  const mail = lines.map((line) => JSON.parse(line).event).filter(({ type }) => type === 'message.queued');
  const repliedTo = ({ replyTo }) => mail.find(({ message }) => message === replyTo)?.text;
  expect(mail.filter(({ from }) => from === 'user').map((one) => [one.text, repliedTo(one)])).toEqual([
    ['Go', undefined],
    ['yes', undefined],
    ['Never', 'Drop the database?'],
    ['Please', 'Add a README?'],
  ]);
});

test('a background job leaves the keyboard to the shell', async (context) => {
  const place = await prepare({ script: { leader: ['Fine.'] } });
  await inTerminal(context, place, 'set -m; "$@" & wait $!').shows(/Fine\..*exit 0/s);
});

test('the tree counts down a wait for a busy provider', async (context) => {
  const place = await prepare({ script: { leader: [{ status: 429, headers: { 'retry-after': '90' } }] } });
  const { screen, shows } = inTerminal(context, place);
  const COUNTDOWN = /trying the model again in (\d+) s/;
  await shows(COUNTDOWN);
  const seconds = () => Number(COUNTDOWN.exec(screen())?.[1]);
  const first = seconds();
  await expect.poll(seconds).toBeLessThan(first - 1);
});
