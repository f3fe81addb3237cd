import { describe, expect, test } from 'vitest';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { decide, mailOf, startWith } from '../../support/roles.ts';

const SECRET = 'CARD-plumtree';
const PATTERN = 'pattern: "card-[a-z]+"';
const JUDGE = 'role: judge, rule: No card numbers';

/** A judge that quotes what it objects to. Its requests have no agent's name. */
const judge = ({ last }) =>
  call(
    'verdict',
    last.includes(SECRET) ? { pass: false, reason: `It says ${SECRET}.` } : { pass: true, reason: 'Fine.' },
  );

const guarded = (guardrails, script, more) =>
  startWith(
    `guardrails:\n${guardrails.map((fields) => `  - {${fields}}`).join('\n')}`,
    { unnamed: judge, ...script },
    { roles: { 'judge.md': roleFile('Judge') }, ...more },
  );
const said = (team) => team.all('round.finished').flatMap(({ text }) => text || []);
const framesOf = (team) => JSON.stringify(team.frames);

describe('output', () => {
  const leak = { reasoning: `I know ${SECRET}`, text: `It is ${SECRET}, sir.` };

  test.each([
    [PATTERN, 'block', 'I cannot say.'],
    [PATTERN, 'redact', 'It is [redacted], sir.'],
    [JUDGE, 'block', 'I cannot say.'],
    [JUDGE, 'redact', '[redacted]'],
  ])('%s with %s keeps the text out of every frame', async (check, action, result) => {
    const { team, model } = await guarded([`on: output, action: ${action}, ${check}`], {
      leader: thenNotes(assign('Tell')),
      Worker_1: [leak, 'I cannot say.'],
    });
    await team.reaches('idle');
    expect(mailOf(team, 'result')).toEqual([result]);
    expect(framesOf(team)).not.toContain('plumtree');
    expect(model.requestsOf('leader').at(-1).raw).not.toContain('plumtree');
    if (action === 'block') expect(model.requestsOf('Worker_1')[1].last).toMatch(/card/);
  });

  test('mail is screened, however its call is written', async () => {
    const tell = (args) => call('tell', args);
    const { team } = await guarded([`on: output, action: redact, ${PATTERN}`], {
      leader: thenNotes(assign('Tell')),
      Worker_1: [
        [
          tell({ to: 'leader', text: `Use ${SECRET}` }),
          tell({ to: 'leader', message: SECRET }),
          tell({ to: 'leader', text: [SECRET] }),
          tell(`{"text": "${SECRET}`),
        ],
        'Told.',
      ],
    });
    await team.reaches('idle');
    expect(mailOf(team, 'note')).toEqual(['Use [redacted]']);
    expect(framesOf(team)).not.toContain('plumtree');
  });

  test('an interrupted reply shows nothing', async () => {
    const leader = [hang(`It is ${SECRET} and`), 'Stopped.'];
    const { team, model } = await guarded([`on: output, ${PATTERN}`], { leader }, { solo: true });
    await team.until(() => model.requests[0]);
    await team.send('Stop');
    await team.reaches('idle');
    expect(said(team)).toEqual(['Stopped.']);
    expect(framesOf(team)).not.toContain('plumtree');
  });

  test.each([PATTERN, JUDGE])('%s with ask leaves it to the user', async (check) => {
    const leader = [`First ${SECRET}`, `Second ${SECRET}`];
    const { team, model } = await guarded([`on: output, action: ask, ${check}`], { leader }, { solo: true });
    expect((await decide(team, 0, false, { comment: 'Rephrase' })).arguments).toContain(leader[0]);
    await decide(team, 1, true);
    await team.reaches('idle');
    expect(model.requestsOf('leader')[1].last).toContain('Rephrase');
    expect(said(team)).toEqual([leader[1]]);
  });

  test('the user is not shown what a later guardrail redacts', async () => {
    const guardrails = ['on: output, action: ask, pattern: sir', `on: output, action: redact, ${PATTERN}`];
    const { team } = await guarded(guardrails, { leader: [leak] }, { solo: true });
    await decide(team, 0, true);
    await team.reaches('idle');
    expect(said(team)).toEqual(['It is [redacted], sir.']);
    expect(framesOf(team)).not.toContain('plumtree');
  });

  test.each([
    ['words', 'It passes.'],
    ['a broken call', call('verdict', '{"pass": tru')],
    ['an error', { status: 400 }],
  ])('a judge that gives %s has not passed it', async (_, reply) => {
    const script = { leader: ['Hello.'], unnamed: () => reply };
    const { team } = await guarded([`on: output, ${JUDGE}`], script, { solo: true });
    await team.reaches('needs_user');
    expect(said(team)).toEqual([]);
    expect((await decide(team, 0, true)).reason).toContain('no verdict');
    await team.reaches('idle');
    expect(said(team)).toEqual(['Hello.']);
  });

  test('an agent that keeps saying it is paused', async () => {
    const { team } = await guarded([`on: output, ${PATTERN}`], { leader: () => leak }, { solo: true });
    expect((await team.reaches('paused')).reason).toContain('sent back 3 times');
    expect(framesOf(team)).not.toContain('plumtree');
  });
});

describe('input', () => {
  const heardBy = (model, agent) =>
    model
      .requestsOf(agent)
      .map(({ text }) => text)
      .join();

  test.each([PATTERN, JUDGE])('%s blocks a task, and the member can still take another', async (check) => {
    const { team, model } = await guarded([`on: input, ${check}`], {
      leader: thenNotes(assign(`Charge ${SECRET}`, { wait: true }), assign('Wave', { to: 'Worker_1' })),
      Worker_1: ['Waved.'],
    });
    await team.reaches('idle');
    expect(mailOf(team, 'failure')).toEqual([expect.stringContaining('blocked the message')]);
    expect(mailOf(team, 'result')).toEqual(['Waved.']);
    expect(heardBy(model, 'Worker_1')).not.toContain('plumtree');
  });

  test.each([
    [PATTERN, 'Charge [redacted] now'],
    [JUDGE, '[redacted]'],
  ])('%s redacts a task', async (check, read) => {
    const { team, model } = await guarded([`on: input, action: redact, ${check}`], {
      leader: thenNotes(assign(`Charge ${SECRET} now`)),
      Worker_1: [call('team_status'), 'Charged.'],
    });
    await team.reaches('idle');
    expect(heardBy(model, 'Worker_1')).toContain(read);
    expect(heardBy(model, 'Worker_1')).not.toContain('plumtree');
  });

  test.each(['block', 'redact'])('the names of a task’s files are screened with it: %s', async (action) => {
    const { team, model } = await guarded([`on: input, action: ${action}, ${PATTERN}`], {
      leader: thenNotes(
        assign('Charge', { files: [`${SECRET}.txt`], wait: true }),
        assign('Wave', { to: 'Worker_1', files: ['hand.txt'] }),
      ),
      Worker_1: ['Waved.'],
    });
    await team.reaches('idle');
    expect(mailOf(team, 'failure')).toEqual([expect.stringContaining('blocked the message')]);
    expect(heardBy(model, 'Worker_1')).toMatch(/\nWave\n\n\[What read_file gives.*The file hand\.txt/s);
    expect(heardBy(model, 'Worker_1')).not.toContain('plumtree');
  });

  test('a user’s message that is blocked reaches no model, and the user is told', async () => {
    const { team, model } = await guarded([`on: input, ${PATTERN}`], { leader: ['Hello.', 'Yes.'] }, { solo: true });
    await team.reaches('idle');
    await team.send(`Mine is ${SECRET}`);
    expect((await team.event('message.queued', { to: 'user' })).text).toContain('blocked the message');
    await team.send('Still there?');
    await team.event('round.finished', { text: 'Yes.' });
    expect(heardBy(model, 'leader')).not.toContain('plumtree');
  });

  test('an answer is screened too', async () => {
    const leader = [call('ask', { to: 'user', question: 'Which?' }), 'Thanks.'];
    const { team, model } = await guarded([`on: input, action: redact, ${PATTERN}`], { leader }, { solo: true });
    await team.reaches('needs_user');
    await team.send(`Take ${SECRET}`);
    await team.reaches('idle');
    expect(model.requests[1].last).toContain('Take [redacted]');
  });

  test.each([PATTERN, JUDGE])('%s with ask leaves it to the user', async (check) => {
    const { team, model } = await guarded([`on: input, action: ask, ${check}`], {
      leader: thenNotes(assign(`First ${SECRET}`, { wait: true }), assign(`Second ${SECRET}`, { to: 'Worker_1' })),
      Worker_1: ['Charged.'],
    });
    await decide(team, 0, false);
    await decide(team, 1, true);
    await team.reaches('idle');
    expect(heardBy(model, 'Worker_1')).toContain(`Second ${SECRET}`);
    expect(heardBy(model, 'Worker_1')).not.toContain(`First ${SECRET}`);
  });

  test('a judge that does not exist leaves it to the user', async () => {
    const { team, model } = await guarded(['on: input, role: nobody'], { leader: ['Hello.'] }, { solo: true });
    expect((await decide(team, 0, false)).reason).toContain('no such role');
    await team.reaches('idle');
    expect(model.requests).toEqual([]);
  });

  test('the result of a task that another comes after is screened', async () => {
    const { team, model } = await guarded([`on: input, action: redact, ${PATTERN}`], {
      leader: thenNotes([
        assign('Find', { to: 'judge' }),
        assign('Find', { to: 'judge' }),
        assign('Use it', { after: ['T1'] }),
        assign('Use it', { to: 'Worker_1', after: ['T2'] }),
      ]),
      Judge_1: [SECRET],
      Judge_2: ['A coin.'],
      Worker_1: ['Used.'],
    });
    await team.reaches('idle');
    expect(mailOf(team, 'failure')).toEqual([expect.stringContaining('The result of T1 does not pass')]);
    expect(heardBy(model, 'Worker_1')).toContain('A coin.');
    expect(heardBy(model, 'Worker_1')).not.toContain('plumtree');
  });
});
