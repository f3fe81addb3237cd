import { expect, vi } from 'vitest';
import { Projections } from '../../../server/team/journal/projections.ts';
import { replay } from '../../../server/team/journal/replay.ts';
import { decide, resume, send } from '../../../server/team/loop/steering.ts';
import { TeamEvent } from '../../../shared/protocol/events.ts';
import { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';

/** Runs the fake clock until `promise` settles. */
export async function finish(promise) {
  let settled = false;
  const result = promise.finally(() => {
    settled = true;
  });
  result.catch(() => {});
  for (let waited = 0; !settled && waited < 200; waited++) await vi.advanceTimersByTimeAsync(10);
  return settled ? result : undefined;
}

/** Plays a patient user, who approves, answers and resumes until the team is at rest. Returns the live projections. */
export async function seeThrough(simulation, id) {
  for (let turn = 0; turn < 300; turn++) {
    const attend = (team) => {
      const { state } = team;
      if (state.state === 'idle' && team.isQuiet) return team.projections;
      resume(team);
      for (const { approval } of state.approvals) decide(team, { approval, allow: true });
      for (const { to, message } of state.requests)
        if (to === 'user') send(team, `answer ${state.seq}`, { answers: message, text: `Answer to ${message}.` });
      return false;
    };
    const live = await finish(simulation.conversations.use(id, attend)).catch(() => false);
    if (live) return live;
    await vi.advanceTimersByTimeAsync(1500);
  }
  throw new Error(
    `The team never came to rest:\n${simulation.stored
      .slice(-15)
      .map(({ json }) => json)
      .join('\n')}`,
  );
}

const duplicates = (values) => values.filter((value, index) => values.indexOf(value) !== index);

/** What must be true of any conversation that is at rest, whatever happened to it. */
export async function expectSound(simulation, live, workingMembers = 5) {
  const events = simulation.events();
  const all = (type) => events.filter((event) => event.type === type);
  const ids = (type, field) => all(type).map((event) => event[field]);
  expect(simulation.faults).toEqual([]);
  expect(ids('conversation.state', 'reason').filter((reason) => reason?.includes('internal fault'))).toEqual([]);

  // One outcome for each call and round. A dismissed member's last tool may have been ending when the server died.
  const calls = all('round.finished').flatMap(({ agent, calls }) => calls.map(({ call }) => ({ agent, call })));
  const finished = ids('tool.finished', 'call');
  expect(duplicates(finished)).toEqual([]);
  expect(duplicates(ids('tool.started', 'call'))).toEqual([]);
  expect(calls.filter(({ call }) => !finished.includes(call))).toEqual([]);
  expect(ids('round.finished', 'round').toSorted()).toEqual(ids('round.started', 'round').toSorted());

  // No effect twice, none from a call that is said not to have run, and no command without consent.
  expect(duplicates(simulation.effects)).toEqual([]);
  const approved = all('approval.requested').filter(({ approval }) =>
    all('approval.decided').some((decided) => decided.approval === approval && decided.allow),
  );
  for (const { call, tool, outcome } of all('tool.finished').filter(({ call }) => simulation.effects.includes(call))) {
    expect(['skipped', 'denied']).not.toContain(outcome);
    if (tool === 'run_command') expect(approved.map((approval) => approval.call)).toContain(call);
  }

  // One delivery for each message, or it still waits, without urgency, in an inbox.
  const waiting = live.state.agents.flatMap(({ inbox }) => inbox);
  expect(waiting.filter(({ urgency }) => urgency !== 'quiet')).toEqual([]);
  const accounted = [
    ...ids('message.delivered', 'message'),
    ...ids('message.withdrawn', 'message'),
    ...waiting.map(({ message }) => message),
  ];
  expect(duplicates(accounted)).toEqual([]);
  const expected = all('message.queued').filter(
    ({ to }) => to !== 'user' && to !== 'system' && !live.state.dismissed.includes(to),
  );
  expect(expected.filter(({ message }) => !accounted.includes(message))).toEqual([]);

  // No message of a person is stranded, even with a member that was stopped or dismissed.
  const settled = [...ids('message.delivered', 'message'), ...ids('message.withdrawn', 'message')];
  const fromPeople = all('message.queued').filter(({ kind, to }) => kind === 'user' && to !== 'system');
  expect(fromPeople.filter(({ message }) => !settled.includes(message))).toEqual([]);

  // Every answer reaches its own question, and a queued or broadcast message answers none.
  for (const { from, text, replyTo } of all('message.queued')) {
    const meant = /^(?:Not approved\. )?Answer to (M\d+)\./.exec(text)?.[1];
    if (meant) expect(replyTo).toBe(meant);
    if (from === 'user' && /^Send \d+\. (all|\w+ after) /.test(text)) expect(replyTo).toBeUndefined();
  }

  // Every question and task is settled.
  const replied = ids('message.queued', 'replyTo');
  expect(
    all('message.queued').filter(
      ({ kind, message }) => (kind === 'question' || kind === 'task') && !replied.includes(message),
    ),
  ).toEqual([]);
  const results = all('message.queued').filter(({ kind, round }) => kind === 'result' && round);
  expect(duplicates(results.map(({ round }) => round))).toEqual([]);
  expect(all('conversation.recovered').length).toBeLessThanOrEqual(simulation.crashes + simulation.failures);
  expect(live.state).toMatchObject({ requests: [], approvals: [], reviews: [] });
  expect(live.state.tasks.filter(({ state }) => state === 'pending' || state === 'working')).toEqual([]);
  if (!live.state.held)
    expect([live.state.goal?.status, live.state.workflow?.node && live.state.workflow.status]).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/active|running/)]),
    );

  const state = emptyState();
  for (const [index, event] of events.entries()) {
    if (event.type === 'round.started' && state.paused)
      throw new Error(`event ${index + 1} calls a model while paused`);
    const started =
      event.type === 'message.delivered' && state.requests.find(({ message }) => message === event.message);
    if (started?.after?.some((id) => state.tasks.find(({ task }) => task === id).state !== 'done'))
      throw new Error(`event ${index + 1} starts a task too early`);
    const rivals = state.requests.filter(({ from, to }) => from === event.to && to === 'user');
    if (event.replyTo && event.from === 'user' && event.text.startsWith('Send') && rivals.length > 1)
      throw new Error(`event ${index + 1} guesses which question it answers`);
    applyEvent(state, { ...simulation.stored[index], event: TeamEvent.parse(event) });
    if (state.agents.slice(1).filter((agent) => agent.state === 'working' && !agent.reviews).length > workingMembers)
      throw new Error(`event ${index + 1} overfills the places`);
  }

  const replayed = new Projections();
  await replay(replayed, simulation.store, '');
  expect(state).toEqual(live.state);
  expect(replayed.guards).toEqual(live.guards);
  for (const { name } of state.agents) expect(replayed.contexts.of(name)).toEqual(live.contexts.of(name));
}
