// Writes test/fixtures/stores/f39a096-*.sql. It needs bubblewrap, curl and PostgreSQL. In a built checkout of f39a096:
//
//   cp -r THIS_FOLDER test/released
//   mv test/released/write-fixtures.ts test/released/write.test.ts
//   npx vitest run --project all test/released/write.test.ts
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { test } from 'vitest';
import { assign, call, hang } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { freshDatabase, postgresProgram } from '../support/postgres.ts';
import { dumpSqlite, portable } from './dump.ts';
import { caseOf, files, repliesFrom, roles } from './project.ts';

const HANG = hang();
const FAIL = { status: 400 };
const REPORT = call('report_stage', { summary: 'Drafted.' });
const PLAN = call('submit_plan', { plan: 'Write one file.' });
const ask = (question) => call('ask', { to: 'user', question });
const delegate = (to, name, more) => assign(`Work on [case ${name}]`, { to, ...more });

/** By case: the fields of `create`, what the message begins with, and the replies of the leader and of all others. */
const casesFor = (modelUrl) => ({
  call: { permissions: 'ask', leader: [call('write_file', { path: 'call.txt', content: 'Written' })] },
  auto: {
    permissions: 'auto',
    leader: [call('run_command', { command: 'touch auto.txt', escalate: 'It needs the network' })],
    others: [HANG],
  },
  check: { permissions: 'ask', leader: [delegate('worker', 'check', { check: 'touch check.txt' })], others: ['Made.'] },
  command: { leader: [call('run_command', { command: `curl -s --noproxy '' ${modelUrl}` })] },
  'member-plan': { leader: [delegate('planner', 'member-plan', { wait: true }), HANG], others: [PLAN] },
  'own-plan': { role: 'planner', leader: [PLAN] },
  'input-asks': { role: 'input-asks', says: 'Charge card-plum' },
  'input-judged': { role: 'input-judged', says: 'Charge card-plum', others: [HANG] },
  'output-asks': { role: 'output-asks', leader: ['It is card-plum. [case output-asks]'] },
  'output-judged': { role: 'output-judged', leader: ['It is card-plum. [case output-judged]'], others: [HANG] },
  // A member's result passes its output guardrails.
  'result-asks': { leader: [delegate('output-asks', 'result-asks')], others: ['Found card-plum.'] },
  'result-judged': {
    leader: [delegate('output-judged', 'result-judged')],
    others: ['Found card-plum. [case result-judged]', HANG],
  },
  'stage-review': { says: '/workflow notes', leader: [REPORT], others: [HANG] },
  'stage-verdict': { says: '/workflow notes', leader: [REPORT], others: [FAIL] },
  'goal-review': { says: '/goal The poem has a title', others: [HANG] },
  'goal-verdict': { says: '/goal The poem has a title', others: [FAIL] },
  branch: { says: '/workflow notes', leader: [REPORT], others: [call('verdict', { pass: true, reason: 'It holds.' })] },
  questions: { leader: [delegate('worker', 'questions'), ask('Which day?')], others: [ask('Which port?')] },
  skill: { leader: [call('activate_skill', { name: 'tides' })] },
});

async function writeConversations(env) {
  const cases = {};
  const nextReply = repliesFrom(cases);
  const hanging = new Set();
  function reply(request) {
    const next = nextReply(request);
    if (next === HANG) hanging.add(caseOf(request));
    return next;
  }
  const muster = await startMuster({ script: { '*': reply }, roles, files, env });
  Object.assign(cases, casesFor(muster.model.url));

  for (const [name, { role = 'lead', permissions, says = 'Go', leader = [], others = [] }] of Object.entries(cases)) {
    const hangs = [...leader, ...others].includes(HANG);
    const team = await muster.create({ role, permissions });
    await team.request('rename', { title: name });
    await team.send(`${says} [case ${name}]`);
    if (hangs) await team.until(() => hanging.has(name), name);
    else if (name === 'questions') await team.until(() => team.all('message.queued', { kind: 'question' })[1]);
    else await team.reaches(name === 'skill' ? 'idle' : 'needs_user');
  }

  const shared = await muster.create({ role: 'lead' });
  await shared.request('share', { shared: true });
  await shared.send('The zebra');
  await shared.reaches('idle');
  await shared.request('rewind', { seq: shared.frames.find(({ event }) => event?.text === 'The zebra').seq });
  await shared.send('The yak');
  await shared.until(() => shared.all('round.finished')[1] && shared.state.state === 'idle');
  await muster.api('/search?q=zebra'); // This fills the search index.
  await muster.kill();
  return muster;
}

const save = (database, sql, muster) =>
  writeFileSync(`test/fixtures/stores/f39a096-${database}.sql`, portable(sql, muster));

// Snapshots are left out of both, since only the build that took them reads them.
test('SQLite', { timeout: 300_000 }, async () => {
  const muster = await writeConversations();
  save('sqlite', dumpSqlite(muster), muster);
});

test('PostgreSQL', { timeout: 300_000 }, async (context) => {
  const url = await freshDatabase(context);
  const muster = await writeConversations({ MUSTER_DATABASE_URL: url });
  const options = [
    '--inserts',
    '--no-owner',
    '--schema=muster',
    '--extension=pg_trgm',
    '--exclude-table-data=*.snapshots',
  ];
  const dump = execFileSync(postgresProgram('pg_dump'), [...options, url], { encoding: 'utf8' });
  // Comments, empty lines and psql's own commands go, and so do the settings that differ between versions.
  save('postgres', dump.replace(/^(--.*|\\.*|SET .*|)\n/gm, ''), muster);
});
