import { expect, test } from 'vitest';
import { assign, call, gate, times } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';

const read = (path) => call('read_file', { path });
const cached = (tokens) => ({
  usage: { prompt_tokens: tokens, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 2000 } },
});
const page = (word) => `${word} `.repeat(3000);

function nearlyFull(summary, ...first) {
  return startTeam({
    env: { MUSTER_CONTEXT_WINDOW: '20000' },
    files: { a: page('apple'), b: page('berry'), c: page('cress') },
    script: {
      leader: [...first, [read('a'), cached(3000)], [read('b'), cached(8000)], [read('c'), cached(12_000)], 'Done.'],
      summary,
      '*': ['Done.'],
    },
  });
}

test('where the provider caches, a summary is asked for on the prefix that it holds', async () => {
  const { team, model } = await nearlyFull(['Three fruits.']);
  await team.reaches('idle');
  const [before, asking, after] = model.requests.slice(-3);
  expect(asking.agent).toBe('summary');
  expect(asking.body.tools).toEqual(before.body.tools);
  expect(asking.body.messages.slice(0, before.body.messages.length)).toEqual(before.body.messages);
  expect(after.text).toContain('Three fruits.');
  expect(after.text).not.toContain('apple');
  // It had yet to see the last file, so that stays although it is over the usual share.
  expect(after.last).toContain(page('cress'));
});

test('a summary, which others may come to see, is written without the user’s notes', async () => {
  const noting = [call('remember', { text: 'The private_note' }), 'Noted.'];
  const { muster, team, model } = await nearlyFull(['Three fruits.'], ...noting);
  await team.reaches('idle');
  const next = await muster.create();
  await next.send('Read the pages');
  await next.reaches('idle');
  const [before, asking, after] = model.requests.slice(-3);
  expect([before, asking, after].map(({ text }) => text.includes('private_note'))).toEqual([true, false, true]);
  expect(asking.text).toContain('apple');
});

test('a model that calls a tool in place of that summary is asked again with no tools, and the call does not run', async () => {
  const { team, model } = await nearlyFull([['First this.', read('a')], 'Three fruits.', 'Three fruits.']);
  await team.reaches('idle');
  expect(
    model
      .requestsOf('summary')
      .map(({ tools }) => tools.length > 0)
      .slice(0, 2),
  ).toEqual([true, false]);
  expect(team.all('tool.started')).toHaveLength(3);
  expect(model.requests.at(-1).text).toContain('Three fruits.');
});

test('once much of a history is the output of calls that were made again, all but their last two are cleared', async () => {
  const change = (index) => call('write_file', { path: 'b', content: `${index}` });
  const { team, model } = await startTeam({
    files: { a: page('apple'), once: page('berry') },
    script: { leader: [read('once'), ...times(5, (index) => [read('a'), change(index)]), 'Done.'] },
  });
  await team.reaches('idle');
  const results = model.requests.at(-1).body.messages.filter(({ role }) => role === 'tool');
  const starts = results.map(({ content }) => content.slice(0, 5)).filter((start) => /berry|apple|\[Clea/.test(start));
  expect(starts).toEqual(['berry', '[Clea', '[Clea', '[Clea', 'apple', 'apple']);
  expect(team.all('round.started', { clears: true })).toHaveLength(1);
});

test('a task’s files are read when it starts, with the member’s rights, and count as read by it', async () => {
  const { team, model } = await startTeam({
    files: { 'plan.md': 'Old plan', 'pay.md': 'Salaries' },
    roles: { 'worker.md': roleFile('Worker', 'disallowedTools: Read(pay.md)') },
    script: {
      leader: [
        [
          assign('Draft', { wait: true }),
          assign('Polish', { after: ['T1'], files: ['plan.md', 'pay.md', 'none.md'], wait: true }),
        ],
        'Done.',
      ],
      Worker_1: [read('plan.md'), call('write_file', { path: 'plan.md', content: 'New plan' }), 'Drafted.'],
      Worker_2: [call('write_file', { path: 'plan.md', content: 'Best plan' }), 'Polished.'],
    },
  });
  await team.reaches('idle');
  const [{ text }] = model.requestsOf('Worker_2');
  expect(text).toMatch(
    /The file plan\.md:\nNew plan\n\nThe file pay\.md:\n\[It was not read\..*none\.md does not exist/s,
  );
  expect(text).not.toContain('Salaries');
  expect(team.all('tool.finished', { agent: 'Worker_2' })).toMatchObject([{ outcome: 'ok' }]);
});

test('an urgent message does not wait for the approval of a task’s file', async () => {
  const { team, model } = await startTeam({
    files: { 'plan.md': 'A plan', '.env': 'PIN=1234', 'more.md': 'More' },
    script: {
      leader: [assign('Polish', { files: ['plan.md', '.env', 'more.md'], wait: true }), 'Done.'],
      Worker_1: ['I will.', 'Polished.'],
    },
  });
  await team.reaches('needs_user');
  await team.send('Leave the keys alone', { to: 'Worker_1' });
  await team.reaches('idle');
  const [{ text }] = model.requestsOf('Worker_1');
  expect(text).toMatch(
    /A plan\n\nThe file \.env:\n\[It was not read\. An urgent.*more\.md:\n\[It was not.*keys alone/s,
  );
  expect(team.all('approval.decided')).toMatchObject([{ allow: false, by: 'system' }]);
});

test('the cleared output of a command is a read away', async () => {
  const run = call('run_command', { command: 'echo . >> runs; echo "run $(wc -l < runs)"; cat a' });
  const { team, model } = await startTeam({
    files: { a: page('apple') },
    create: { permissions: 'unrestricted' },
    script: { leader: [...times(5, () => run), read('output:C1-1'), 'Done.'] },
  });
  await team.reaches('idle');
  expect(model.requests.at(-2).text).toMatch(/\[Cleared, .* path output:C1-1\.\]/);
  expect(model.requests.at(-1).last).toMatch(/^run +1\n/);
});

test('a task’s file that finds no room does not count as read, and an image says how to see it', async () => {
  const pixel = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';
  const { team, model } = await startTeam({
    env: { MUSTER_CONTEXT_WINDOW: '16000' },
    files: { big: page('apple'), 'dot.gif': Buffer.from(pixel, 'base64') },
    script: {
      leader: [assign('Polish', { files: ['big', 'dot.gif'], wait: true }), 'Done.'],
      Worker_1: [call('write_file', { path: 'big', content: 'Gone' }), 'Polished.'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')[0].text).toMatch(/no room for it.*Use read_file to see them/s);
  expect(team.all('tool.finished', { agent: 'Worker_1' })).toMatchObject([{ outcome: 'error' }]);
});

test('a task that is repeated after a compaction still names its files', async () => {
  const { team, model } = await startTeam({
    env: { MUSTER_CONTEXT_WINDOW: '20000' },
    files: { 'plan.md': 'A plan', a: page('apple'), b: page('berry'), c: page('cress') },
    script: {
      leader: [assign('Review these', { files: ['plan.md'], wait: true }), 'Done.'],
      Worker_1: [[read('a'), cached(3000)], [read('b'), cached(8000)], [read('c'), cached(12_000)], 'Reviewed.'],
      summary: ['Three fruits.'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1').at(-1).text).toMatch(/Three fruits.*Review these\n\nAttached files:\nplan\.md/s);
});

test('an answer with wait does not hold up the calls after it', async () => {
  const held = gate();
  const { team } = await startTeam({
    script: {
      leader: [
        assign('One', { wait: true }),
        [call('answer', { to: 'Worker_1', text: 'Blue', wait: true }), assign('Two')],
        ...times(3, () => 'Noted.'),
      ],
      Worker_1: [call('ask', { to: 'leader', question: 'Which colour?' }), { text: 'Painting', until: held }],
      Worker_2: ['Two is done.'],
    },
  });
  await team.event('message.queued', { kind: 'result', task: 'T2' });
  held.open();
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'result' }).map(({ task }) => task)).toEqual(['T2', 'T1']);
});

test('a leader that answers with wait makes no further round until its results are in', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: [
        [assign('One', { wait: true }), assign('Two', { wait: true })],
        call('answer', { to: 'Worker_1', text: 'Blue', wait: true }),
        'Done.',
      ],
      Worker_1: [call('ask', { to: 'leader', question: 'Which colour?' }), 'One is blue.'],
      Worker_2: [async () => team.event('message.queued', { kind: 'result' }).then(() => 'Two is done.')],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('leader').at(-1).last).toMatch(/Answered.*One is blue.*Two is done/s);
});

test('the user’s message ends the wait after an answer', async () => {
  const held = gate();
  const { team, model } = await startTeam({
    script: {
      leader: [
        assign('One', { wait: true }),
        call('answer', { to: 'Worker_1', text: 'Blue', wait: true }),
        'Here.',
        'Done.',
      ],
      Worker_1: [call('ask', { to: 'leader', question: 'Which colour?' }), { text: 'Painting', until: held }],
    },
  });
  await team.streams('Painting');
  await team.send('Are you there?');
  await team.event('round.finished', { text: 'Here.' });
  held.open();
  await team.event('round.finished', { text: 'Done.' });
  expect(model.requestsOf('leader')[2].last).toContain('Are you there?');
});

test('the digest does not repeat a result, though another member’s round came between', async () => {
  const { team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    script: {
      leader: [
        [assign('One', { wait: true, check: 'until test -f go; do sleep 0.05; done' }), assign('Two', { wait: true })],
        'Done.',
      ],
      Worker_1: ['The first result.'],
      Worker_2: [
        () => team.event('result.offered').then(() => call('write_file', { path: 'go', content: '' })),
        'The second result.',
      ],
    },
  });
  await team.reaches('idle');
  expect(model.requests.at(-1).last.match(/The \w+ result/g)).toHaveLength(2);
});
