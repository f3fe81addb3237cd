import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { get } from '../../library/editor/support.ts';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const record = (title, more) => call('record_finding', { title, evidence: 'Seen.', status: 'confirmed', ...more });
const titles = (findings) => findings.map(({ title }) => title);

test('findings are listed by conversation and role, outlast a restart, and stay text in an export', async () => {
  const odd = { evidence: '```\n<script>x</script>\n# Heading', files: ['outputs/<b>.md'], deliverable: true };
  const Worker_1 = [[record('![a](b) <img src=x>', odd), record('Invalid', { status: 'maybe' })], 'Done.'];
  const leader = thenNotes(record('Mine', { files: null }), assign('Look'));
  const { muster, team } = await startTeam({ script: { leader, Worker_1 } });
  await team.reaches('idle');
  await team.request('fork');
  await muster.restart();

  const path = `/conversations/${team.conversation}/findings`;
  expect(titles(await get(muster, path))).toEqual(['Mine', '![a](b) <img src=x>']);
  expect(await get(muster, '/roles/worker/findings?format=json')).toMatchObject([
    { ...odd, agent: 'Worker_1', conversation: team.conversation },
  ]);
  expect((await get(muster, '/roles/worker/dashboard')).runs).toBe(1);
  const html = new MarkdownIt({ html: true }).render(await (await muster.api(`${path}?format=markdown`)).text());
  expect(new Set(html.match(/<\w+/g))).toEqual(new Set(['<h1', '<h2', '<p', '<pre', '<code']));
  expect(html.match(/<h\d/g)).toHaveLength(3);
  expect(html).toContain('&lt;script&gt;x');
});

test('a rewind takes findings back, undoing it restores them, and deleting the conversation ends them', async () => {
  const { muster, team } = await startTeam({ script: { leader: [record('First'), 'Ok.', record('Second'), 'Ok.'] } });
  const listed = async () => titles(await get(muster, '/roles/team-leader/findings'));
  const lastSeq = (type) => team.frames.findLast(({ event }) => event?.type === type).seq;
  await team.reaches('idle');
  expect(await listed()).toEqual(['First']);
  await team.send('More');
  await team.until(() => team.all('conversation.state', { state: 'idle' }).length === 2);
  expect(await Promise.all([listed(), listed()])).toEqual(Array(2).fill(['First', 'Second']));

  await team.request('rewind', { seq: lastSeq('message.queued') });
  expect(await listed()).toEqual(['First']);
  await team.event('conversation.rewound');
  await team.request('rewind', { seq: lastSeq('conversation.rewound') });
  expect(await listed()).toEqual(['First', 'Second']);
  await muster.connect().request('delete', { conversation: team.conversation });
  expect(await listed()).toEqual([]);
});

test("a dashboard counts a role's runs, failures, tool calls and cost", async () => {
  const read = (path) => call('read_file', { path });
  const script = {
    leader: thenNotes([assign('Read'), assign('Break'), assign('Linger')]),
    Worker_1: [[read('a.txt'), read('missing.txt'), record('Read it')], 'Done.'],
    Worker_2: [{ status: 401, error: 'Wrong key' }],
    Worker_3: [hang('Thinking ')],
  };
  const { muster, team } = await startTeam({ script, files: { 'a.txt': 'A' } });
  const outcomes = ({ recent }) => Object.fromEntries(recent.map(({ subject, outcome }) => [subject, outcome]));
  await team.event('message.queued', { kind: 'result' });
  await team.event('message.queued', { kind: 'failure' });
  await team.streams('Thinking');
  expect(outcomes(await get(muster, '/roles/worker/dashboard')).Linger).toBe('running');
  await team.stop({ agent: 'Worker_3' });
  await team.reaches('idle');

  const dashboard = await get(muster, '/roles/worker/dashboard');
  expect(outcomes(dashboard)).toEqual({ Read: 'done', Break: 'failed', Linger: 'stopped' });
  const rounds = team.all('round.finished').filter(({ agent }) => agent !== 'leader');
  expect(dashboard).toMatchObject({
    runs: 3,
    failures: 1,
    usage: { input: rounds.reduce((sum, { usage }) => sum + usage.input, 0) },
    tools: [
      { tool: 'read_file', calls: 2, errors: 1 },
      { tool: 'record_finding', calls: 1, errors: 0 },
    ],
  });
  const run = dashboard.recent.find(({ subject }) => subject === 'Read');
  const [start, end] = [{ seq: run.seq }, { kind: 'result' }].map(({ seq, kind }) =>
    team.frames.find((frame) => frame.event && (seq ? frame.seq === seq : frame.event.kind === kind)),
  );
  expect(start.event).toMatchObject({ type: 'message.delivered', agent: 'Worker_1' });
  expect(run).toMatchObject({ conversation: team.conversation, toolCalls: 3, ms: end.at - start.at });
  expect(outcomes(await get(muster, '/roles/team-leader/dashboard'))).toEqual({ Go: 'done' });
});
