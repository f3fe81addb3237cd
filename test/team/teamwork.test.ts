import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { assign, call, gate, hang, thenNotes, times } from '../support/model.ts';
import { roleFile, startMuster, startTeam } from '../support/muster.ts';

test('a member sees only its task, works with real tools, and its result goes whole to the leader', async () => {
  const report = `Wrote it. ${'Details. '.repeat(2000)}THE END`;
  const { muster, team, model } = await startTeam({
    script: {
      leader: [['A private thought.', assign('Write hello.txt')], 'Waiting.', 'All done.'],
      Worker_1: [call('write_file', { path: 'hello.txt', content: 'hi' }), afterLeaderWaits(() => model, report)],
    },
  });
  await team.reaches('idle');
  expect(readFileSync(join(muster.workspace, 'hello.txt'), 'utf8')).toBe('hi');
  expect(model.requestsOf('leader')[1].last).toContain('Assigned T1 to Worker_1');
  expect(model.requestsOf('leader')[2].last).toContain(report);
  expect(model.requestsOf('Worker_1')[0].text).toContain('Write hello.txt');
  expect(model.requestsOf('Worker_1')[0].text).not.toContain('A private thought');
  expect(model.requestsOf('Worker_1')[0].tools).not.toContain('assign');
});

/** A reply that is held until the leader has made its second request. */
function afterLeaderWaits(model, reply) {
  return async () => {
    await expect.poll(() => model().requestsOf('leader').length).toBe(2);
    return reply;
  };
}

test('scenario 2: a leader that says "done" early leaves the conversation working until the result wakes it', async () => {
  const finish = gate();
  const { team, model } = await startTeam({
    script: {
      leader: [assign('Dig'), 'Done!', 'Really done.'],
      Worker_1: [{ text: 'Digging', until: finish, more: ' finished.' }],
    },
  });
  await team.event('agent.state', { agent: 'leader', state: 'waiting' });
  await team.streams('Digging');
  await new Promise((resolve) => setTimeout(resolve, 1200));
  expect(team.all('conversation.state').map(({ state }) => state)).toEqual(['working']);
  expect(model.requests).toHaveLength(3);

  finish.open();
  await team.reaches('idle');
  expect(model.requestsOf('leader')[2].last).toContain('Digging finished.');
});

test('scenario 3: eighty rounds reach viewers, results wake the leader in batches, and thanks wake nobody', async () => {
  const names = times(8, (index) => `Worker_${index + 1}`);
  const start = gate();
  const { team, model } = await startTeam({
    files: Object.fromEntries(times(9, (index) => [`${index}.txt`, `file ${index}`])),
    script: {
      leader: ({ step, text }) => {
        if (step === 0) return names.map((name) => assign(`Job for ${name}`));
        const heardAll = names.every((name) => text.includes(`Result of ${name}`));
        return heardAll && !text.includes('Sent.')
          ? names.map((to) => call('tell', { to, text: 'Thanks!' }))
          : 'Noted.';
      },
      '*': ({ agent, step }) =>
        step < 9
          ? [{ text: `Round ${step}`, until: start }, call('read_file', { path: `${step}.txt` })]
          : `Result of ${agent}`,
    },
  });
  await team.event('agent.state', { agent: 'leader', state: 'waiting' });
  start.open();
  await team.reaches('idle');

  expect(team.all('round.finished').filter(({ agent }) => agent !== 'leader')).toHaveLength(80);
  expect(names.map((name) => model.requestsOf(name).length)).toEqual(times(8, () => 10));
  const wakings = model.requestsOf('leader').slice(2, -1);
  expect(wakings.every(({ last }) => last.includes('kind="result"'))).toBe(true);
  expect(wakings.length).toBeLessThan(5);
  expect(team.all('message.queued', { kind: 'note' })).toHaveLength(8);
  expect(model.requestsOf('leader').at(-1).last).toContain('Worker_8 is idle');
});

test('five members work at once, and the rest queue in order', async () => {
  const gates = times(7, gate);
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes(times(7, () => assign('Work'))),
      '*': ({ agent }) => ({ text: agent, until: gates[agent.at(-1) - 1] }),
    },
  });
  const states = () =>
    team.state.agents
      .slice(1)
      .map(({ state }) => state[0])
      .join('');
  await team.streams('Worker_5');
  expect(states()).toBe('wwwwwqq');
  expect(model.requestsOf('Worker_6')).toEqual([]);
  gates[2].open();
  await team.streams('Worker_6');
  expect(states()).toBe('wwiwwwq');
  for (const { open } of gates) open();
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'result' })).toHaveLength(7);
});

test('waiting assignments run side by side, and each gets its result in the order of the calls', async () => {
  const second = gate();
  const { team, model } = await startTeam({
    script: {
      leader: [[assign('One', { wait: true }), assign('Two', { wait: true })], 'Both in.'],
      Worker_1: [{ text: 'First result', until: second }],
      Worker_2: ['Second result'],
    },
  });
  await team.event('message.queued', { kind: 'result', from: 'Worker_2' });
  second.open();
  await team.reaches('idle');
  const results = model.requestsOf('leader')[1].body.messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content)).toEqual([
    expect.stringContaining('First result'),
    expect.stringContaining('Second result'),
  ]);
});

test('each request extends the one before, and the leader reads of every round and exchange', async () => {
  const start = gate();
  const { team, model } = await startTeam({
    files: { 'a.txt': 'alpha' },
    script: {
      leader: thenNotes([assign('Ask around'), assign('Stand by')]),
      Worker_1: [
        [{ text: 'Opening the ledger.', until: start }, call('read_file', { path: 'a.txt' })],
        ['Checking with a colleague.', call('ask', { to: 'worker_2', question: 'Which port?' })],
        call('tell', { to: 'Worker_2', text: 'Port noted.' }),
        hang('Now I will'),
        ['Switching.', call('list_files', { pattern: '*' })],
        'Finished.',
      ],
      Worker_2: ['Standing by.', call('answer', { to: 'Worker_1', text: 'Port 81.' }), 'Answered.'],
    },
  });
  await team.until(() => model.requestsOf('leader').some(({ text }) => text.includes('Standing by.')));
  start.open();
  await team.streams('Now I will');
  await team.send('Use port 82', { to: 'Worker_1' });
  await team.reaches('idle');

  const digest = model.requestsOf('leader').at(-1).last;
  for (const words of [
    'Opening the ledger.',
    'read_file',
    'Checking with a colleague.',
    'Which port?',
    'Port 81.',
    'Port noted.',
    'Now I will',
    'Use port 82',
    'Switching.',
  ])
    expect(digest).toContain(words);
  expect(digest.match(/Finished\./g)).toHaveLength(1);
  for (const agent of ['leader', 'Worker_1', 'Worker_2']) {
    const bodies = model.requestsOf(agent).map(({ raw }) => raw);
    expect(bodies.length).toBeGreaterThan(2);
    for (const [index, body] of bodies.slice(1).entries())
      expect(body.startsWith(bodies[index].slice(0, -']}'.length))).toBe(true);
  }
});

test('with supervision every-round, the leader corrects a member in mid-task', async () => {
  const { muster, team, model } = await startTeam({
    settings: { supervision: 'every-round' },
    script: {
      leader: async ({ step, last }) => {
        if (step === 0) return assign('Write the greeting');
        if (!last.includes('in French')) return 'Watching.';
        await team.streams('Bonjour');
        return call('tell', { to: 'Worker_1', text: 'English, please.', urgent: true });
      },
      Worker_1: [
        ['I will write it in French.', call('list_files', { pattern: '*' })],
        hang('Bonjour'),
        'Understood.',
        call('write_file', { path: 'greeting.txt', content: 'Hello' }),
        'Written.',
      ],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')[1].aborted).toBe(true);
  expect(model.requestsOf('Worker_1')[2].last).toContain('English, please.');
  expect(team.all('message.queued', { kind: 'result' })).toMatchObject([{ text: 'Written.' }]);
  expect(readFileSync(join(muster.workspace, 'greeting.txt'), 'utf8')).toBe('Hello');
});

test('a role’s tools are enforced, and a bad call gets an error that the model can act on', async () => {
  const { muster, team, model } = await startTeam({
    files: { 'a.txt': 'alpha' },
    roles: { 'reader.md': roleFile('Reader', 'tools: [read_file]') },
    script: {
      leader: [call('assign', { to: 'reader', task: 'Read', wait: true }), 'Done.'],
      Reader_1: [
        [
          call('write_file', { path: 'b.txt', content: 'x' }),
          call('read_file', '{"path": '),
          call('read_file', { file: 'a.txt' }),
          call('read_file', { path: 'a.txt', limit: null }),
        ],
        'Read.',
      ],
    },
  });
  await team.reaches('idle');
  const [first, second] = model.requestsOf('Reader_1');
  expect(first.tools).toEqual([
    'ask',
    'answer',
    'tell',
    'team_status',
    'read_file',
    'activate_skill',
    'record_finding',
    'remember',
    'recall',
  ]);
  expect(existsSync(join(muster.workspace, 'b.txt'))).toBe(false);
  expect(team.all('tool.finished', { agent: 'Reader_1' }).map(({ outcome }) => outcome)).toEqual([
    'error',
    'error',
    'error',
    'ok',
  ]);
  expect(second.last).toMatch(/no tool named "write_file".*not valid.*JSON.*not valid: path.*alpha/s);
});

test('a role file that is dropped in or edited counts without a restart', async () => {
  const muster = await startMuster({
    script: {
      leader: [
        'Hello.',
        call('assign', { to: 'poet', task: 'Rhyme', wait: true }),
        'Rhymed.',
        call('assign', { to: 'Poet_1', task: 'Again', wait: true }),
        'Rhymed again.',
      ],
      Poet_1: ['Roses.', 'Violets.'],
    },
  });
  const team = await muster.create();
  const say = async (text) => {
    await team.send(text);
    await team.until(() => team.all('message.queued', { text }).length);
    await team.reaches('idle');
  };
  await say('Hi');
  writeFiles(muster.workspace, { '.muster/roles/poet.md': roleFile('Poet'), '.muster/roles/bad.md': '---\n[\n---\n' });
  await say('Use the poet');
  writeFiles(muster.workspace, { '.muster/roles/poet.md': `${roleFile('Poet')}Only haiku.` });
  await say('Once more');

  expect(muster.model.requestsOf('leader')[1].last).toContain('- poet: Works.');
  expect(muster.model.requestsOf('Poet_1').map(({ body }) => body.messages[0].content.includes('Only haiku.'))).toEqual(
    [false, true],
  );
  expect(muster.model.requestsOf('Poet_1')[1].text).toContain('Roses.');
});

test('a first agent with another role works alone', async () => {
  const { team, model } = await startTeam({ create: { role: 'worker' }, script: { leader: ['Hello.'] } });
  await team.reaches('idle');
  expect(model.requests[0].tools).toContain('read_file');
  expect(model.requests[0].tools).not.toContain('assign');
});

test('team_status shows the roster and a member’s rounds, and stop_member stops or dismisses', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: [
        assign('Count the sheep'),
        async () => {
          await team.streams('Two sheep');
          return [
            call('team_status'),
            call('team_status', { member: 'worker_1' }),
            call('stop_member', { member: 'Worker_1', dismiss: true }),
          ];
        },
        [call('tell', { to: 'Worker_1', text: 'Hello?' }), assign('Start over', { wait: true })],
        'Done.',
      ],
      Worker_1: [['One sheep.', call('list_files', { pattern: '*' })], hang('Two sheep')],
      Worker_2: ['Counted.'],
    },
  });
  await team.reaches('idle');
  const [roster, detail] = team.all('tool.finished', { tool: 'team_status' });
  expect(roster.output).toContain('- Worker_1 (worker): working; task T1 from leader: "Count the sheep"');
  expect(detail.output).toContain('One sheep.');
  expect(model.requestsOf('Worker_1')[1].aborted).toBe(true);
  expect(model.requestsOf('leader')[3].last).toContain('"Worker_1" was dismissed');
  expect(team.state.agents.map(({ name }) => name)).toEqual(['leader', 'Worker_2']);
});
