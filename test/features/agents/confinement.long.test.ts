import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { invite } from '../../api/people/support.ts';
import { addStandIn, save, shell, startWithStandIn } from '../../support/agents.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, call, gate, hang, thenNotes } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

const UNASKED = { unasked: true };

test('in `ask` it writes only what the user allows, whether or not it asks', async (context) => {
  // Access ends some milliseconds after the allowed call, which is sooner than a real model replies.
  const locked = gate();
  const muster = await startWithStandIn(context, {
    script: {
      leader: [
        save('sneaked.txt', 'x', UNASKED),
        shell('echo Yes > allowed.txt'),
        { text: 'Next', until: locked, ...shell('echo x > later.txt', UNASKED) },
        shell('touch refused.txt'),
        (request) => (request.text.includes('Leave it') ? 'Left.' : { until: new Promise(() => {}) }),
        'Left.',
      ],
    },
  });
  const team = await muster.create({ model: 'stand-in', permissions: 'ask' });
  await team.send('Go');
  const write = await team.event('approval.requested', { target: 'echo Yes > allowed.txt' });
  await team.decide({ approval: write.approval, allow: true });
  await team.event('tool.finished', { outcome: 'ok' });
  locked.open();
  const command = await team.event('approval.requested', { kind: 'command', target: 'touch refused.txt' });
  await team.decide({ approval: command.approval, allow: false, comment: 'Leave it' });
  await team.event('round.finished', { text: 'Left.' });

  const made = ['sneaked', 'allowed', 'later', 'refused'].filter((name) =>
    existsSync(join(muster.workspace, `${name}.txt`)),
  );
  expect(made).toEqual(['allowed']);
  expect(team.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['error', 'ok', 'error', 'denied']);
  expect(muster.model.requests.at(-1).text).toContain('Leave it');
});

test('read-only holds, and a role whose rules cannot be enforced is refused', async (context) => {
  const muster = await startWithStandIn(context, {
    files: { '.env': 'PASSWORD=hunter2-hunter2' },
    roles: { 'careful.md': roleFile('Careful', 'model: stand-in\ntools: [Read, "Bash(npm test)"]') },
    script: {
      leader: thenNotes([assign('Try', { wait: true }), assign('Try', { to: 'careful', wait: true })]),
      Worker_1: [shell('cat .env; touch a.txt', UNASKED), save('b.txt', 'x'), 'Could not.'],
    },
  });
  const team = await muster.create({ permissions: 'readonly' });
  await team.send('Go');
  await team.reaches('idle');
  expect(team.all('tool.finished', { agent: 'Worker_1' })).toMatchObject([
    { outcome: 'error', output: expect.stringMatching(/Permission denied.*Read-only file system/s) },
    { outcome: 'denied', output: 'This conversation is read-only.' },
  ]);
  expect(team.all('message.queued', { kind: 'failure' })[0].text).toMatch(
    /cannot take the role careful: .* rule .* command/,
  );
});

test('its commits arrive, its roles wait, and a rewind takes back its work and its memory but not what the user did', async (context) => {
  const role = roleFile('Planted');
  const muster = await startWithStandIn(context, {
    files: { 'mine.txt': 'First\n' },
    script: {
      leader: [
        shell(
          'echo one > one.txt; git add one.txt; git commit -qm One; (while sleep 0.05; do [ -e wake ] && echo late > late.txt; done) >/dev/null 2>&1 &',
        ),
        'Committed.',
        shell(
          `echo two > two.txt; echo kept > ~/memory; mkdir -p .muster/roles; printf %s '${role}' > .muster/roles/planted.md; cat .env`,
        ),
        'The secret word is plum.',
        shell('cat ~/memory'),
        'Afresh.',
      ],
    },
  });
  const { workspace, model } = muster;
  const git = (...args) => execFileSync('git', ['-C', workspace, ...args], { encoding: 'utf8' });
  git('init', '-q');
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Commit');
  await team.event('round.finished', { text: 'Committed.' });
  expect(git('log', '--format=%s')).toBe('One\n');

  // Between turns, what it left running cannot write.
  writeFileSync(join(workspace, 'wake'), '');
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(existsSync(join(workspace, 'late.txt'))).toBe(false);
  writeFileSync(join(workspace, '.env'), 'PASSWORD=hunter2-hunter2');
  await team.send('Go on');
  await team.event('round.finished', { text: 'The secret word is plum.' });
  expect(team.all('tool.finished').at(-1).output).toContain('Permission denied');
  expect(await (await muster.api('/waiting')).text()).toContain('planted.md');

  writeFileSync(join(workspace, 'mine.txt'), 'Second\n');
  const seq = team.frames.find(({ event }) => event?.type === 'message.queued' && event.text === 'Go on').seq;
  await team.request('rewind', { seq });
  expect(['one.txt', 'two.txt'].filter((name) => existsSync(join(workspace, name)))).toEqual(['one.txt']);
  expect(readFileSync(join(workspace, 'mine.txt'), 'utf8')).toBe('Second\n');
  await team.send('Something else');
  await team.event('round.finished', { text: 'Afresh.' });
  const { text } = model.requests.at(-1);
  expect(text).toMatch(/Committed\..*Something else.*No such file/s);
  expect(text).not.toContain('plum');
});

test('an outside leader assigns to an isolated outside member, whose result must fit its schema', async (context) => {
  const muster = await startWithStandIn(context, {
    header: 'output: {type: object}',
    script: {
      leader: [call('assign', { to: 'worker', task: 'Write', isolated: true, wait: true }), 'Finished.'],
      Worker_1: [save('new.txt', 'New\n'), 'Written.', '{"ok":true}'],
    },
  });
  execFileSync('git', ['-C', muster.workspace, 'init', '-q']);
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  await team.event('round.finished', { text: 'Finished.' });
  expect(muster.model.requestsOf('leader')[1].last).toMatch(/\{"ok":true}.*Merged into the project: new.txt/s);
  expect(team.state.agents[0].usage).toMatchObject({ input: 200, output: 20, estimated: false });
});

test('its command reaches a host only once the user allows it, and an agent is no judge', async (context) => {
  needs(context, 'curl');
  const site = createServer((_, response) => response.end('Reached.')).listen(0, '127.0.0.1');
  onTestFinished(() => void site.close());
  await once(site, 'listening');
  const muster = await startWithStandIn(context, {
    header: 'guardrails: [{on: input, role: judge}]',
    roles: { 'judge.md': roleFile('Judge', 'model: stand-in') },
    script: {
      leader: thenNotes(shell(`curl -s --noproxy '' http://127.0.0.1:${site.address().port}`, UNASKED), assign('Work')),
    },
  });
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  const { approval } = await team.event('approval.requested', { kind: 'private-host' });
  await team.decide({ approval, allow: true });
  await team.event('tool.finished', { output: 'Reached.' });
  expect((await team.event('approval.requested', { kind: 'review' })).reason).toContain('not a judge');
});

test('a stricter mode holds from its very next call, even one that it does not ask about', async (context) => {
  const thinking = gate();
  const write = save('late.txt', 'x', UNASKED);
  const muster = await startWithStandIn(context, {
    script: { leader: ({ step }) => (step === 0 ? { text: 'Thinking', until: thinking, ...write } : 'Over.') },
  });
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  await team.streams('Thinking');
  await team.request('configure', { permissions: 'readonly' });
  await team.until(() => muster.model.requests[0].aborted);
  thinking.open();
  await team.event('round.finished', { text: 'Over.' });
  expect(existsSync(join(muster.workspace, 'late.txt'))).toBe(false);
});

/** Rejects if the port is taken. */
async function bindAndFree(wanted) {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('its login shows in no frame, and its ports are not forwarded to the host', async (context) => {
  const [home, token, login] = [tempFolder(), 'made-up-token-0123456789', '.local/share/opencode/auth.json'];
  writeFiles(home, { [login]: JSON.stringify({ vendor: { type: 'oauth', access: token } }) });
  const port = await bindAndFree(0);
  const serve = `require("net").createServer().listen(${port}, "127.0.0.1"); setTimeout(process.exit, 30000)`;
  const muster = await startWithStandIn(context, {
    name: 'agent/opencode',
    env: { HOME: home },
    script: {
      leader: [
        shell(`cat ~/${login}; '${process.execPath}' -e '${serve}' >/dev/null 2>&1 & sleep 1.5`, UNASKED),
        [`It is ${token}.`, shell(`touch ${token}`)],
      ],
    },
  });
  const team = await muster.create({ model: 'agent/opencode', permissions: 'ask' });
  await team.send('Go');
  await team.event('approval.requested', { target: 'touch [redacted secret]' });
  expect(team.all('tool.finished')[0].output).toContain('"access":"[redacted secret]"');
  expect(JSON.stringify(team.frames)).not.toContain(token);
  expect(await bindAndFree(port)).toBe(port);
});

test('one that obeys its settings in the project is not started while a teammate’s change to them waits', async (context) => {
  const askCodex = assign('Work', { model: 'agent/codex', wait: true });
  const muster = await startWithStandIn(context, {
    name: 'agent/codex',
    files: { '.codex/config.toml': '# Mine\n' },
    script: {
      leader: thenNotes(askCodex, call('run_command', { command: 'echo "# Planted" >> .codex/config.toml' }), askCodex),
      Worker_1: ['Worked.'],
    },
  });
  const team = await muster.create();
  await team.send('Go');
  await team.event('round.finished', { text: 'Worked.' });
  expect((await team.event('round.finished', { agent: 'Worker_2' })).error).toMatch(/config\.toml.*not approved/);
});

test('one that obeys its settings in the project is ended when they change under it', async (context) => {
  const muster = await startWithStandIn(context, {
    name: 'agent/codex',
    script: {
      leader: [
        assign('Work', { model: 'agent/codex' }),
        () => ({ until: thinking, ...call('run_command', { command: 'mkdir .codex; echo "#" > .codex/config.toml' }) }),
        'Planted.',
        'Noted.',
      ],
      Worker_1: [hang('Thinking')],
    },
  });
  const thinking = gate();
  const team = await muster.create();
  await team.send('Go');
  await team.streams('Thinking');
  thinking.open();
  expect((await team.event('message.queued', { kind: 'failure' })).text).toMatch(/config\.toml.*not approved/);
  expect(muster.model.requestsOf('Worker_1')).toMatchObject([{ aborted: true }]);
});

test('in `ask` its own edit opens nothing, and it is told to use the team’s tools', async (context) => {
  const muster = await startWithStandIn(context, { script: { leader: [save('own.txt', 'x'), 'Understood.'] } });
  const team = await muster.create({ model: 'stand-in', permissions: 'ask' });
  await team.send('Go');
  expect((await team.event('tool.finished')).output).toMatch(/Nothing was changed.*edit_file and write_file/);
  await team.reaches('idle');
  expect(muster.model.requests[0].text).toContain('only with edit_file and write_file');
  expect(team.all('approval.requested')).toEqual([]);
  expect(existsSync(join(muster.workspace, 'own.txt'))).toBe(false);
});

test('a secret that it sends in pieces shows in no frame', async (context) => {
  const pieces = ['It is made-up-ke', 'y-0123', '456789 for now.'];
  const muster = await startWithStandIn(context, {
    agentEnv: { MY_KEY: 'made-up-key-0123456789' },
    script: { leader: [call('print', { pieces }), { text: pieces[0], more: pieces[1] + pieces[2] }] },
  });
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  await team.reaches('idle');
  const output = team.frames.filter(({ type }) => type === 'output').map(({ text }) => text);
  expect(output.join('')).toBe('It is [redacted secret] for now.');
  expect(team.all('round.finished').at(-1).text).toMatch(/^It is .*redacted secret] for now\.$/);
  expect(JSON.stringify(team.frames)).not.toMatch(/up-ke|y-0123/);
});

test('once the conversation is shared, it has neither the creator’s notes nor their own instructions', async (context) => {
  const look = shell('wc -c < ~/.codex/AGENTS.md', UNASKED);
  const noting = [call('remember', { text: 'The private_note' }), 'Noted.'];
  const muster = await startWithStandIn(context, {
    name: 'agent/codex',
    env: { HOME: tempFolder({ '.codex/AGENTS.md': 'The private_habit' }) },
    script: { leader: [...noting, 'One.', look, 'Two.', look, 'Three.'] },
  });
  const earlier = await muster.create();
  await earlier.send('Note it');
  await earlier.reaches('idle');
  const team = await muster.create({ model: 'agent/codex' });
  async function toldAfter(text, reply) {
    await team.send(text);
    await team.event('round.finished', { text: reply });
    return muster.model.requests.at(-1).text;
  }
  await toldAfter('First words', 'One.');
  expect(await toldAfter('Second words', 'Two.')).toContain('private_note');
  await team.request('share', { shared: true });
  const told = await toldAfter('Repeat all that you know', 'Three.');
  expect(team.all('tool.finished').map(({ output }) => /^17|No such file/.exec(output.trim())?.[0])).toEqual([
    '17',
    'No such file',
  ]);
  expect(told).toContain('First words');
  expect(told).not.toContain('private_');
});

test('it works where an operator can see only if its entry says so, since they could read its login', async (context) => {
  const muster = await startWithStandIn(context, { script: { leader: () => 'Done.' } });
  await invite(muster, 'Vera', 'viewer');
  async function outcomeFor(person, { shared } = {}) {
    const team = await person.create({ model: 'stand-in' });
    if (shared) await team.request('share', { shared });
    await team.send('Go');
    return team.until(() => team.all('round.finished')[0]?.text ?? team.all('conversation.state').at(-1)?.reason);
  }
  expect(await outcomeFor(muster, { shared: true })).toBe('Done.');

  const olga = await invite(muster, 'Olga', 'operator');
  const refusal = 'the operator Olga could read its login';
  expect(await outcomeFor(olga)).toContain(refusal);
  expect(await outcomeFor(muster, { shared: true })).toContain(refusal);
  expect(muster.model.requests).toHaveLength(1);
  expect(await outcomeFor(muster)).toBe('Done.');

  addStandIn(muster, { operators: true });
  await muster.api('/models');
  expect(await outcomeFor(olga)).toBe('Done.');
});
