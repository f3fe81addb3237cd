// Each row is a whole turn: the user's message, a reply with the call, the call, and a closing reply.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { test, vi } from 'vitest';
import { writeFiles } from '../test/support/folders.ts';
import { assign, call, times } from '../test/support/model.ts';
import { roleFile } from '../test/support/muster.ts';
import { converse, fetchText, startCaller } from './support/drive.ts';
import { medianTime } from './support/measure.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

// Removing the large workspace takes a while.
vi.setConfig({ hookTimeout: 120_000 });

const pathOf = (index) => `src/${index % 50}/${index % 1000}/file${index}.ts`;
const contentOf = (index) => `export const name${index} = 0;\n${'// A line of a source file.\n'.repeat(70)}`;

/** Notes each case's cost in a conversation, and then in `muster roles debug`, which wants the server stopped. */
async function noteCalls(muster, note, cases) {
  for (const [action, tool, args] of cases)
    note(action, 'WebSocket', await muster.callCost(tool, args, { role: 'worker' }));
  await muster.kill('SIGTERM');
  for (const [action, tool, args] of cases.filter(([, , , alone]) => alone)) {
    const params = JSON.stringify(args(9));
    note(
      action,
      'terminal',
      await commandCost(muster, ['roles', 'debug', 'worker', '--tool', tool, '--params', params]),
    );
  }
}
const ALONE = true;

test('the work tools in a large workspace', () =>
  tenfold('files of 2 KB in the workspace', 5000, async (count, note) => {
    const files = Object.fromEntries(times(count, (index) => [pathOf(index), contentOf(index)]));
    const muster = await startCaller({ files });
    const ripgrep = async (...args) => ({
      wallMs: await medianTime(5, () =>
        promisify(execFile)(rgPath, [...args, '.'], { cwd: muster.workspace, maxBuffer: 1e8 }),
      ),
    });
    note('list_files', 'ripgrep alone', await ripgrep('--files', '--glob=file7*7.ts'));
    note('search_files', 'ripgrep alone', await ripgrep('--line-number', 'name77 '));
    note('search_files, every file matches', 'ripgrep alone', await ripgrep('--line-number', 'export'));
    const first = await muster.callCost('run_command', { command: 'true' }, { count: 1 });
    note('the workspace’s first run_command', 'WebSocket', first);
    const { say } = await converse(muster);
    note('a turn with no call, for comparison', 'WebSocket', await muster.cost(() => say('Go'), 5));
    await noteCalls(muster, note, [
      ['read_file', 'read_file', (index) => ({ path: pathOf(index) }), ALONE],
      ['edit_file', 'edit_file', (index) => ({ path: pathOf(index), old_text: '= 0', new_text: '= 1' }), ALONE],
      ['write_file', 'write_file', (index) => ({ path: `new${index}.ts`, content: contentOf(index) }), ALONE],
      ['list_files', 'list_files', () => ({ pattern: 'file7*7.ts' }), ALONE],
      ['list_files, every file matches', 'list_files', { pattern: '**/*' }],
      ['search_files', 'search_files', () => ({ pattern: 'name77 ' }), ALONE],
      ['search_files, every file matches', 'search_files', { pattern: 'export' }],
      ['run_command true', 'run_command', () => ({ command: 'true' }), ALONE],
      ['manage_commands', 'manage_commands', { action: 'list' }],
    ]);
  }));

test('the tools on large texts', () =>
  tenfold('lines in a file or an argument', 1000, async (count, note) => {
    const text = times(count, (index) => `  const value${index} = compute(input, ${index});\n`).join('');
    const muster = await startCaller({
      files: Object.fromEntries(times(5, (index) => [`${index}.ts`, text])),
      roles: { 'worker.md': roleFile('Worker') },
    });
    writeFiles(muster.data, {
      'skills/long/SKILL.md': `---\nname: long\ndescription: Long.\n---\n${text.slice(0, 2e5)}`,
    });
    const upload = () => fetchText(muster, '/roles/worker/knowledge?name=notes.txt', { method: 'POST', body: text });
    note('add a role’s document', 'HTTP', await muster.cost(upload, 3));
    const edit = (fields) => (index) => ({ path: `${index}.ts`, ...fields });
    const proposal = (index) => ({ kind: 'role', content: roleFile(`New${index}`) + text.slice(0, count * 10) });
    await noteCalls(muster, note, [
      ['read_file', 'read_file', (index) => ({ path: `${index}.ts` })],
      ['edit_file, one match', 'edit_file', edit({ old_text: 'value7 =', new_text: 'seven =' })],
      [
        'edit_file, other indentation',
        'edit_file',
        edit({ old_text: '\tconst value8 = compute(input, 8);', new_text: '\teight();' }),
      ],
      ['edit_file, every line', 'edit_file', edit({ old_text: 'compute', new_text: 'derive', all: true })],
      ['write_file', 'write_file', (index) => ({ path: `new${index}.ts`, content: text })],
      ['run_command cat', 'run_command', (index) => ({ command: `cat ${index}.ts` })],
      ['search_knowledge', 'search_knowledge', { query: 'compute value77' }],
      ['record_finding', 'record_finding', { title: 'Slow', evidence: text.slice(0, count), status: 'confirmed' }],
      ['activate_skill', 'activate_skill', { name: 'long' }],
      ['propose, with its approval', 'propose', proposal],
      [
        'schedule, with its approval',
        'schedule',
        (index) => ({ name: `Job ${index}`, task: text.slice(0, count), when: '0 9 1 1 *' }),
      ],
    ]);
  }));

test('the team tools', () =>
  tenfold('members in the team', 5, async (members, note) => {
    const muster = await startCaller({
      settings: { limits: { liveMembers: members + 10 } },
      roles: {
        'planner.md': roleFile('Planner', 'execution: plan'),
        'desk.md': roleFile('Desk', 'handoffs: [worker]'),
      },
      script: {
        '*'({ last, step }) {
          if (last.includes('kind="question"')) return call('answer', { to: 'leader', text: `Up to step ${step}.` });
          if (last.includes('Plan it')) return call('submit_plan', { plan: 'Read, then write.' });
          return last.includes('Pass it on') ? call('handoff', { to: 'worker' }) : 'Done.';
        },
      },
    });
    const team = await converse(muster);
    const playing = (count, ...replies) => muster.cost(() => muster.play(team, ...replies), count);
    const waited = (task, to) => assign(task, { to, wait: true });
    note(
      'assign, to start them all',
      'WebSocket',
      await playing(
        1,
        times(members, () => waited('Work', 'worker')),
      ),
    );
    for (const [action, tool, args] of [
      ['assign', 'assign', { to: 'Worker_1', task: 'Work on', wait: true }],
      ['ask and answer', 'ask', { to: 'Worker_2', question: 'Is it done?' }],
      ['tell', 'tell', { to: 'Worker_3', text: 'Thanks.' }],
      ['team_status', 'team_status', {}],
      ['stop_member', 'stop_member', { member: 'Worker_4' }],
    ])
      note(action, 'WebSocket', await muster.callCost(tool, args, { team }));
    note('assign and handoff', 'WebSocket', await playing(3, waited('Pass it on', 'desk')));
    const approve = call('verdict', { member: 'Planner_1', reason: 'Go ahead.', pass: true });
    note('assign, submit_plan and verdict', 'WebSocket', await playing(1, waited('Plan it', 'planner'), approve));
  }));
