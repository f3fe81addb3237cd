import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { Client } from '../../../shared/client/client.ts';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { prepare, startMuster, TOKEN } from '../../support/muster.ts';
import { inTerminal } from '../../support/terminal.ts';

const READY = 'Type a job';

async function openSession(context, place, { args = [], size = [100, 40], line = '"$@"', ready = READY } = {}) {
  const terminal = inTerminal(context, place, line, args, size);
  await terminal.shows(ready);
  return terminal;
}

const count = (text, part) => text.split(part).length - 1;

test('a job, a redirect, an approval, a resize and a resume', async (context) => {
  const edit = call('edit_file', { path: 'cart.js', old_text: 'items.length', new_text: 'sum(items)' });
  const place = await prepare({
    files: { 'cart.js': 'const total = items.length;\n' },
    script: {
      leader: ({ step, last }) => {
        if (step === 0) return assign('Fix the total', { wait: true });
        if (last.includes('What did you change?')) return 'Only cart.js.';
        return last.includes('It adds up now') ? 'The total is **fixed**.' : 'Noted.';
      },
      Worker_1: [hang('Rewriting everything'), ['A small edit, then.', edit], 'It adds up now.'],
    },
  });
  const first = await openSession(context, place, { args: ['--permissions', 'ask'] });
  first.type('Fix the cart', 'Enter');
  await first.shows(/leader waiting on Worker_1\n└─ . Worker_1 working.* Rewriting everything/);

  first.type('@wor', 'Tab', 'keep it small', 'Enter');
  await first.shows(/-const total = items\.length;\n.*\+const total = sum\(items\);.*Allow Worker_1 to use edit_file/s);
  expect(place.model.requestsOf('Worker_1')[1].last).toContain('keep it small');

  const settled = () => first.scrollback().split('waiting on Worker_1')[0].replace(/\s+/g, ' ');
  const before = settled();
  for (const [width, height] of [
    [40, 18],
    [120, 30],
  ]) {
    first.resize(width, height);
    await first.shows(new RegExp(`\n\n─{${width}}\nAllow Worker_1`));
    expect(settled()).toBe(before);
    expect(count(first.scrollback(), 'Refuse (n)')).toBe(1);
  }

  // Enter alone chooses nothing.
  first.type('Enter', 'Down');
  await first.shows('❯ Allow (y)');
  expect(readFileSync(`${place.workspace}/cart.js`, 'utf8')).toContain('items.length');
  first.type('Enter');
  await first.shows(/✓ Worker_1 Edit cart\.js.*● The total is fixed\..*Type a job/s);
  first.type('/changes', 'Enter');
  await first.shows(/± cart\.js changed, \+1 -1\n.*\n {2}-const total = items\.length;/);
  first.type('C-d');
  await first.shows(/muster --resume \w+\nexit 0/);
  first.type('next', 'Enter');
  await first.shows('the shell got: next');

  const [, id] = /--resume (\w+)/.exec(first.screen());
  const second = await openSession(context, place, { args: ['--resume', id] });
  expect(second.scrollback()).toMatch(/> Fix the cart.*> @Worker_1 keep it small.*The total is fixed.*ask mode/s);
  second.type('What did you change?', 'Enter');
  await second.shows('● Only cart.js.');
  expect(place.model.requestsOf('leader').at(-1).text).toContain('Fix the cart');
});

test('Escape stops the team, /resume goes on, and a question takes its answer', async (context) => {
  const place = await prepare({
    script: { leader: [hang('Thinking hard'), call('ask', { to: 'user', question: 'Which port?' }), 'So be it.'] },
  });
  const { type, shows } = await openSession(context, place);
  type('Go', 'Enter');
  await shows('● Thinking hard');
  type('Escape');
  await shows(/You stopped the team.*> Paused/s);
  type('/resume', 'Enter');
  await shows('leader asks: Which port?');
  type('8080', 'Enter');
  await shows('● So be it.');
  expect(place.model.requests[2].last).toContain('8080');
});

test('a paste is one message, wide characters are edited whole, and history comes from the conversation', async (context) => {
  const place = await prepare({ script: { leader: () => 'Got it.' } });
  const { type, paste, shows, tmux } = await openSession(context, place, { size: [30, 20] });
  // A log that was cut in the middle of a colour code.
  paste('cut\x1b[3');
  await shows('> cut\\u{1b}[3\n');
  type('C-c');
  paste('one\n\ttwo\n日本語👩‍👩‍👧');
  type('BSpace', 'Left', 'x');
  await shows('> one\n      two\n  日本x語\n');
  expect(tmux('display', '-p', '#{cursor_x}').trim()).toBe('7');
  type('End', '\\', 'Enter', 'last', 'Enter');
  await shows('Got it.');
  expect(place.model.requests.map(({ last }) => last)).toEqual([expect.stringContaining('one\n\ttwo\n日本x語\nlast')]);
  type('C-c', 'C-c');
  await shows('exit 0');

  expect(readdirSync(place.data)).not.toContain('history.jsonl');
  const again = await openSession(context, place, { args: ['--continue'] });
  again.type('unsent', 'Up');
  await again.shows('─\n> one\n      two\n');
  again.type('Down');
  await again.shows('> unsent');
});

test('what models and tools write never acts as a terminal code', async (context) => {
  const codes = 'A\x1b]2;owned\x07\x1b[2J\x9b2J\rB';
  const finish = gate();
  const place = await prepare({
    script: {
      leader: [
        [
          { text: `${codes} \`${codes}\` [link](<${codes}>) &#27;[2J`, reasoning: codes, until: finish },
          call('write_file', { path: 'codes.txt', content: codes }),
          call('run_command', { command: 'cat codes.txt' }),
          call(codes, { path: codes }),
          call('run_command', { command: `echo '${codes}'`, escalate: true }),
        ],
      ],
    },
  });
  const { type, shows, tmux } = await openSession(context, place);
  const written = `${place.data}/written`;
  tmux('pipe-pane', `cat > ${written}`);
  type('Go', 'Enter');
  await shows('A\\u{1b}]2;owned\\u{7}');
  finish.open();
  await expect.poll(() => readFileSync(written, 'utf8')).toContain('Refuse (n)');
  for (const code of ['\x1b]', '\x1b[2J', '\x9b', '\rB']) expect(readFileSync(written, 'utf8')).not.toContain(code);
});

test('a reply taller than the window is printed once and whole, and a long conversation opens at its end', async (context) => {
  const finish = gate();
  const tall = times(120, (index) => `- point ${index}.`).join('\n');
  const muster = await startMuster({
    script: { leader: ({ step }) => (step < 120 ? `Reply ${step}.` : { text: tall, until: finish }) },
  });
  const client = new Client({ url: muster.url, token: TOKEN, WebSocket });
  const { conversation } = await client.request('create', {});
  for (let turn = 0; turn < 120; turn++) await client.run(`Turn ${turn}`, { conversation });
  client.close();

  const { type, shows, scrollback } = await openSession(context, muster, { args: ['--continue'], size: [60, 16] });
  expect(scrollback()).toMatch(/its start is on the page.*Reply 118\..*Reply 119\./s);
  type('List them', 'Enter');
  await shows(/point 119\..*leader working/s);
  finish.open();
  await shows(READY);
  expect(
    scrollback()
      .match(/- point \d+\./g)
      .join('\n'),
  ).toBe(tall);
});

test('with no model it says how to connect one, plays the demo, and sees a model arrive', async (context) => {
  const { type, shows, scrollback } = await openSession(context, await prepare());
  await shows(/No model is connected yet.*no model · workspace mode/s);
  const link = new URL(/http:\S+/.exec(scrollback())[0]);
  const authorization = `Bearer ${new URLSearchParams(link.hash.slice(1)).get('token')}`;
  expect((await fetch(`${link.origin}/api/status`, { headers: { authorization } })).status).toBe(200);
  type('Go', 'Enter');
  await shows(/The team paused\n {2}.*No model is connected/);

  type('/demo', 'Enter');
  await shows(/Welcome! In this demo.*Scripted demo · /s);
  const body = JSON.stringify({ name: 'mine', entry: { baseUrl: link.origin, model: 'small' } });
  await fetch(`${link.origin}/api/models/entry`, { method: 'PUT', headers: { authorization }, body });
  await expect.poll(scrollback).toContain('small is connected.');
  type('/quit', 'Enter');
  await shows('exit 0');
});

test('/ offers the workspace’s commands, an unknown one keeps its text, and --resume alone lists', async (context) => {
  const place = await prepare({
    files: { '.muster/commands/greet.md': '---\ndescription: Says hello\nargument-hint: NAME\n---\nGreet $1 warmly.' },
    script: { leader: () => 'Hello.' },
  });
  const { type, shows } = await openSession(context, place);
  type('/gre');
  await shows(/❯ \/greet NAME +Says hello/);
  type('Tab', 'Ada', 'Enter');
  await shows('● Hello.');
  expect(place.model.requests[0].last).toContain('Greet Ada warmly.');
  type('/nonsense here', 'Enter');
  await shows(/Not sent\..*> \/nonsense here/s);
  type('C-c', '/exit', 'Enter');
  await shows('exit 0');

  const again = await openSession(context, place, { args: ['--resume'], ready: /❯ .*greet Ada +idle/ });
  again.type('Enter');
  await again.shows('● Hello.');
});

test('an approval that is decided on the page leaves the terminal, and commands get the user’s environment', async (context) => {
  const command = 'echo "env: $NODE_ENV, $CI"';
  const place = await prepare({
    env: { CI: 'true' },
    script: { leader: [call('run_command', { command, escalate: true }), 'Done.'] },
  });
  const { type, shows, scrollback } = await openSession(context, place);
  type('Go', 'Enter');
  await shows('Refuse (n)');
  type('/link', 'Enter');
  await shows('&conversation=');
  const [, url, conversation] = /(http:\S+)\/#\S+&conversation=(\w+)/.exec(scrollback());
  const page = new Client({ url, token: TOKEN, WebSocket });
  const [{ approval }] = (await page.read(conversation)).state.approvals;
  await page.request('decide', { conversation, approval, allow: true }).finally(() => page.close());
  await shows(/env: , true.*● Done\..*Type a job/s);
});

test('a session outlives the terminal whose server it joined, and a closed window pauses the team', async (context) => {
  const place = await prepare({ script: { leader: ['First.', hang('Second')] } });
  const owner = await openSession(context, place);
  const guest = await openSession(context, place);
  guest.type('One', 'Enter');
  await guest.shows('● First.');
  owner.type('C-d');
  await owner.shows('Staying up for other clients');
  owner.type('C-c');
  await guest.shows(/◆ Muster.*◆ Muster.*● First\..*Type a job/s);
  guest.type('Two', 'Enter');
  await guest.shows('● Second');

  guest.tmux('respawn-pane', '-k', 'cat');
  await expect.poll(() => existsSync(`${place.data}/server.json`)).toBe(false);
  await openSession(context, place, { args: ['--continue'], ready: /Muster was shut down.*> Paused/s });
});

test('@ completes a file and attaches it, and hooks that wait for trust are mentioned', async (context) => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const place = await prepare({
    files: { 'src/cart.js': '', '.claude/settings.json': JSON.stringify({ hooks }) },
    script: { leader: () => 'Seen.' },
  });
  const { type, shows, screen } = await openSession(context, place);
  await shows('hooks wait until you trust it');
  type('Look at @car');
  await shows('❯ src/cart.js');
  type('Escape');
  await expect.poll(screen).toMatch(/> Look at @car\n─/);
  type('t');
  await shows('❯ src/cart.js');
  type('Enter', 'please', 'Enter');
  await shows(/> Look at src\/cart\.js please\n {2}src\/cart\.js\n\n● Seen\./);
});

test('a refused message keeps its files, and one that is sent while the server is away stays in the field', async (context) => {
  const muster = await startMuster({ files: { 'cart.js': '' }, script: { leader: () => 'Seen.' } });
  const { type, shows } = await openSession(context, muster);
  type('Look at @car');
  await shows('❯ cart.js');
  rmSync(`${muster.workspace}/cart.js`);
  type('Enter', 'Enter');
  await shows(/Not sent\. There is no file cart\.js.*> Look at cart\.js/s);
  writeFileSync(`${muster.workspace}/cart.js`, '');
  type('Enter');
  await shows(/> Look at cart\.js\n {2}cart\.js\n\n● Seen\./);

  await muster.kill();
  await shows('The server is away');
  type('/changes', 'Enter');
  await shows('Muster does not answer at http');
  type('C-u', 'Still there?', 'Enter');
  await shows(/Not sent\. The server is away.*> Still there\?\n─/s);

  expect((await muster.launch(['run', 'Meanwhile']).ended).code).toBe(0);

  // It comes back on another port.
  muster.url = undefined;
  await muster.start();
  await shows(/◆ Muster.*◆ Muster.*> Still there\?\n─+\n {2}scripted/s);
  type('Enter');
  await shows(/> Still there\?\n\n● Seen\./);
});

test('another person’s words and stop carry their name, and a conversation that they delete is left', async (context) => {
  const muster = await startMuster({ script: { leader: ['Mine.', hang('Hers'), 'Anew.'] } });
  const { type, shows } = await openSession(context, muster);
  type('@lea', 'Enter', 'Enter');
  await shows('Write your message after @leader.');
  type(' go', 'Enter');
  await shows('● Mine.');

  const body = JSON.stringify({ name: 'Olga', access: 'owner' });
  const olga = muster.connect({ token: (await (await muster.api('/tokens', { method: 'POST', body })).json()).token });
  const [{ id: conversation }] = (await (await muster.api('/conversations')).json()).conversations;
  await olga.request('send', { conversation, text: 'Use tabs' });
  await shows(/> Olga\n {2}Use tabs.*Hers/s);
  await olga.request('stop', { conversation });
  await shows('Olga stopped the team.');
  await olga.request('delete', { conversation });
  await shows(/The conversation was deleted.*Type a job/s);

  // A Ctrl-C that clears the field is not the second one.
  type('C-c', 'a slip', 'C-c', 'Again', 'Enter');
  await shows('● Anew.');
});

test('a question is asked again if its answer is too long, and takes the first of two quick lines, in their order', async (context) => {
  const place = await prepare({ script: { leader: thenNotes(call('ask', { to: 'user', question: 'Which log?' })) } });
  const { type, shows, tmux } = await openSession(context, place);
  type('Go', 'Enter');
  await shows('leader asks');
  writeFileSync(`${place.data}/log`, 'A line of a log.\n'.repeat(12_000));
  tmux('load-buffer', `${place.data}/log`, ';', 'paste-buffer', '-p');
  type('Enter');
  await shows(/limit of 200000 characters.*leader asks/s);
  type('Up');
  await shows('  A line of a log.\n─');
  type('C-c', 'The short one', 'Enter', 'And be quick', 'Enter');
  await shows(/> The short one.*> And be quick/s);
  for (const line of ['The short one', 'And be quick'])
    await expect.poll(() => place.model.requests.at(-1).text).toContain(line);
});

test('a wrong role, model or workflow is refused before anything is typed, with the names that exist', async (context) => {
  const muster = await startMuster({ script: { leader: ['Ready.'] } });
  for (const [flag, refusal] of [
    ['--role', /no role "nobody"\. The roles are: .*worker.*\nexit 2/s],
    ['--model', /no model "nobody" in the library\. The models are: scripted.*\nexit 2/s],
    ['--workflow', /no workflow "nobody"\. The workflows are: .*\nexit 2/s],
  ]) {
    const { scrollback } = await openSession(context, muster, { args: [flag, 'nobody'], ready: 'exit' });
    expect(scrollback()).toMatch(refusal);
  }
  const { type, shows } = await openSession(context, muster, {
    args: ['--role', 'Team Leader', '--model', 'scripted'],
  });
  type('/model nobody', 'Enter');
  await shows('The models are: scripted');
  type('C-u', 'Go', 'Enter');
  await shows('● Ready.');
});

test('Ctrl-Z gives the terminal to the shell, and fg takes it back', async (context) => {
  const place = await prepare({ script: { leader: ['Back.'] } });
  const line = 'set -m; "$@"; read word; echo "meanwhile: $word"; fg';
  const { type, shows } = await openSession(context, place, { line });
  type('half', 'C-z');
  await shows('Stopped');
  type('hello', 'Enter');
  await shows(/meanwhile: hello.*> half/s);
  type('Enter');
  await shows('● Back.');
});
