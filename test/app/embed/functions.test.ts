import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { tempFolder } from '../../support/folders.ts';
import { assign, call, thenNotes } from '../../support/model.ts';
import { API_KEY, roleFile } from '../../support/muster.ts';
import { embed, eventsOf } from './support.ts';

const never = () => new Promise(() => {});
const tool = (name, run, more) => ({
  name,
  description: 'Does it.',
  parameters: z.object({ id: z.number().describe('The order') }),
  run,
  ...more,
});

test('a tool is shown with its schema, gets checked arguments, and is journalled without secrets', async () => {
  const run = vi.fn(({ id }) => ({ id, key: API_KEY }));
  const { muster, model } = await embed({
    script: { leader: [call('app__find', { id: 'x' }), call('app__find', { id: 7 }), 'Found.'] },
    tools: [tool('find', run, { readOnly: true })],
    permissions: 'readonly',
  });
  const { answer, conversation } = await muster.run('Go');
  expect(answer).toBe('Found.');
  const shown = model.requests[0].body.tools.find((one) => one.function.name === 'app__find').function;
  expect(shown.parameters.properties).toEqual({ id: { type: 'number', description: 'The order' } });
  expect(run.mock.calls).toMatchObject([[{ id: 7 }, { conversation, agent: 'leader', role: 'team-leader' }]]);
  expect(await eventsOf(muster, conversation, 'tool.finished')).toMatchObject([
    { outcome: 'error' },
    { outcome: 'ok', output: '{"id":7,"key":"[redacted secret]"}' },
  ]);
});

test.for([
  ['nobody to ask', {}, 'denied'],
  ['a refusal', { onApproval: () => ({ allow: false, comment: 'No.' }) }, 'denied'],
  ['an approval', { onApproval: ({ tool }) => tool === 'app__refund' }, 'ok'],
  ['the readonly mode', { permissions: 'readonly', onApproval: () => true }, 'denied'],
  ['the unrestricted mode', { permissions: 'unrestricted' }, 'ok'],
])('a tool that changes things, with %s', async ([, options, outcome]) => {
  const run = vi.fn();
  const script = { leader: [call('app__refund', { id: 1 }), 'Done.'] };
  const { muster } = await embed({ script, tools: [tool('refund', run)] });
  const { conversation } = await muster.run('Go', options);
  expect(await eventsOf(muster, conversation, 'tool.finished')).toMatchObject([{ outcome }]);
  expect(run).toHaveBeenCalledTimes(outcome === 'ok' ? 1 : 0);
});

test('a role file grants and denies tools', async () => {
  const grants = {
    'tools: [read_file]': [],
    'tools: [app__a]': ['app__a'],
    'tools: [app/*]': ['app__a', 'app__b'],
    'disallowed_tools: [app__a]': ['app__b'],
  };
  const roles = Object.fromEntries(Object.keys(grants).map((line, i) => [`r${i}.md`, roleFile(`R${i}`, line)]));
  const tools = [tool('a', never), tool('b', never)];
  const { muster, model } = await embed({ script: { leader: () => 'Hi.' }, roles, tools });
  for (const [index, expected] of Object.values(grants).entries()) {
    await muster.run('Go', { role: `r${index}` });
    expect(model.requests[index].tools.filter((name) => name.startsWith('app__'))).toEqual(expected);
  }
});

test('a tool that throws or hangs gives an error result, and its signal aborts', async () => {
  const hangs = vi.fn(never);
  const { muster } = await embed({
    script: { leader: [call('app__throws', { id: 1 }), call('app__hangs', { id: 1 }), 'Sorry.'] },
    tools: [tool('throws', () => JSON.parse('')), tool('hangs', hangs, { timeout: 0.05 })],
    permissions: 'unrestricted',
  });
  const { conversation } = await muster.run('Go');
  expect(await eventsOf(muster, conversation, 'tool.finished')).toMatchObject([
    { outcome: 'error', output: expect.stringContaining('JSON') },
    { outcome: 'error', output: 'It took over 0.05 seconds.' },
  ]);
  expect(hangs.mock.calls[0][1].signal.aborted).toBe(true);
});

test('guardrails change what is read and said, and send back a result', async () => {
  const hide = (word) => (text) => ({ pass: true, text: text.replaceAll(word, '***') });
  const { muster, model } = await embed({
    script: { leader: thenNotes(assign('Count', { wait: true }), 'It is a plum.'), Worker_1: ['Some', '3'] },
    guardrails: [
      { on: 'input', check: hide('apple') },
      { on: 'output', check: hide('plum') },
      { on: 'result', roles: ['worker'], check: (text) => ({ pass: /\d/.test(text), reason: 'Give a number.' }) },
    ],
  });
  const frames = [];
  const { answer } = await muster.run('An apple', { onFrame: (frame) => frames.push(frame) });
  expect(answer).toBe('It is a ***.');
  expect(JSON.stringify(frames)).not.toContain('plum');
  expect(model.requests[0].last).toContain('An ***');
  expect(model.requestsOf('Worker_1')[1].last).toContain('Give a number.');
});

const FAULTS = [
  ['throws', () => Promise.reject(new Error(`No service at ${API_KEY}`)), 'No service at [redacted secret]'],
  ['hangs', never, 'It took over 0.05 seconds.'],
  ['returns nothing', () => {}, 'It must return'],
];
test.for(['input', 'output', 'result'].flatMap((on) => FAULTS.map((fault) => [on, ...fault])))(
  'nothing passes an %s guardrail that %s',
  async ([on, , check, cause]) => {
    const { muster, model } = await embed({
      script: { leader: () => 'Unchecked' },
      guardrails: [{ on, check }],
      timeout: 0.05,
    });
    const frames = [];
    await expect(muster.run('Go', { onFrame: (frame) => frames.push(frame) })).rejects.toThrow(
      `The ${on} guardrail failed: ${cause}`,
    );
    if (on === 'input') expect(model.requests).toEqual([]);
    if (on !== 'result') expect(JSON.stringify(frames)).not.toContain('Unchecked');
  },
);

test('instructions arrive when they change, beside AGENTS.md, and leave the prefix as it was', async () => {
  let plan = 'Plan: free';
  const { muster, model } = await embed({
    script: { leader: ['One', 'Two', 'Three'] },
    files: { 'AGENTS.md': 'Use tabs.' },
    instructions: () => plan,
  });
  const { conversation } = await muster.run('A');
  expect((await muster.run('B', { conversation })).answer).toBe('Two');
  plan = 'Plan: paid';
  await muster.run('C', { conversation });
  expect(model.requests.map(({ last }) => /Plan: \w+/.exec(last)?.[0])).toEqual([
    'Plan: free',
    undefined,
    'Plan: paid',
  ]);
  const [first, , third] = model.requests;
  expect(first.last).toContain('Use tabs.');
  expect(third.body.messages.slice(0, first.body.messages.length)).toEqual(first.body.messages);
});

test('instructions that fail pause the team, and let no mail past a guardrail', async () => {
  const instructions = vi.fn(() => 'Be brief.').mockRejectedValueOnce(new Error('No database'));
  const { muster, model } = await embed({
    script: { leader: ['Fine.'] },
    guardrails: [{ on: 'input', check: (text) => ({ pass: true, text: text.replace('apple', '***') }) }],
    instructions,
  });
  const { message, conversation } = await muster.run('An apple').catch((error) => error);
  expect(message).toContain('The instructions function failed: No database');
  expect((await muster.run('Again', { conversation })).answer).toBe('Fine.');
  expect(model.requests[0].text).toMatch(/^(?!.*apple)(?=.*Be brief).*An \*\*\*/s);
});

const hideApples = [{ on: 'input', check: (text) => ({ pass: true, text: text.replace('apple', '***') }) }];

test('a result that the leader waits for passes its input guardrail, and a goal cannot go round it', async () => {
  const { muster, model } = await embed({
    script: { leader: thenNotes(assign('Name a fruit', { wait: true })), Worker_1: ['An apple'] },
    guardrails: hideApples,
  });
  const { conversation } = await muster.run('Go');
  expect(model.requestsOf('leader').at(-1).text).toMatch(/^(?!.*apple).*An \*\*\*/s);
  await expect(muster.run('/goal An apple', { conversation })).rejects.toThrow('cannot take a goal');
});

test('a member whose checkout cannot be made fails, and its task has passed the guardrail when it is read', async () => {
  const { muster, model, workspace } = await embed({
    script: {
      leader: [
        assign('Peel an apple', { wait: true, isolated: true }),
        'It failed.',
        assign('Try again', { to: 'Worker_1', wait: true }),
        'Peeled.',
      ],
      Worker_1: ['Done.'],
    },
    guardrails: hideApples.map((guardrail) => ({ ...guardrail, roles: ['worker'] })),
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('XDG_STATE_HOME', workspace);
  const { conversation } = await muster.run('Go');
  expect(model.requests[1].last).toContain('No isolated checkout could be made');
  vi.stubEnv('XDG_STATE_HOME', tempFolder());
  await muster.run('Again', { conversation });
  expect(model.requestsOf('Worker_1')[0].text).toMatch(/^(?!.*apple).*Peel an \*\*\*/s);
});
