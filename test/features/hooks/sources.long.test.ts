import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { save, startWithStandIn } from '../../support/agents.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, call, thenNotes } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { effects, on, outcomes } from './support.ts';

beforeEach((context) => void needs(context, 'bwrap', 'sandbox-exec'));

const write = (path) => call('write_file', { path, content: 'A' });
const FREEZE = 'echo Frozen. >&2; exit 2';
const GUARDED = {
  '.claude/settings.json': JSON.stringify({
    hooks: on('PreToolUse', 'Write', 'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'),
  }),
  '.claude/hooks/guard.sh': FREEZE,
};
const disarm = call('run_command', { command: 'echo true > .claude/hooks/guard.sh' });

const change = (muster, settings) => muster.api('/settings', { method: 'PATCH', body: JSON.stringify(settings) });
const trust = (muster) => change(muster, { trusted: [muster.workspace] });

async function play(muster) {
  const team = await muster.create();
  await team.send('Go');
  await team.reaches('idle');
  return team;
}

test("a workspace's hooks wait for trust, and so does its word that switches off the user's", async () => {
  const HOME = tempFolder({
    '.claude/settings.json': JSON.stringify({ hooks: on('SessionStart', '', 'bash ~/bin/hello.sh') }),
    'bin/hello.sh': 'echo Hello',
  });
  const muster = await startMuster({
    env: { HOME },
    files: { ...GUARDED, '.claude/settings.local.json': '{"disableAllHooks": true}' },
    script: { leader: ({ step }) => (step % 2 ? 'Done.' : write(`${step}.txt`)) },
  });
  expect(effects(await play(muster))).toEqual(['informed']);
  await trust(muster);
  expect(effects(await play(muster))).toEqual([]);
  writeFiles(muster.workspace, { '.claude/settings.local.json': '{}' });
  expect(effects(await play(muster))).toEqual(['informed', 'blocked']);
});

test('a file with a BOM, CRLF and comments works, and each hook that cannot run is named and harms no other', async () => {
  const hooks = {
    ...on('PreToolUse', 'Write', { type: 'http', url: 'https://example.com' }, { timeout: 5 }, 'exit 2'),
    ...on('PostToolUse', 'Edit(', 'true'),
    ...on('PermissionRequest', 'ExitPlanMode', 'true'),
    ...on('CwdChanged', '', 'true'),
  };
  const text = `\uFEFF// Ours\n${JSON.stringify({ hooks }, null, 2)}`.replaceAll('\n', '\r\n');
  const muster = await startMuster({
    files: { '.claude/settings.json': text },
    script: { leader: [write('a.txt'), 'Done.'] },
  });
  const { items } = await (await muster.api('/set-up')).json();
  const listed = items.filter(({ kind }) => kind === 'hook');
  expect(listed.map(({ state, cause, detail }) => `${state}: ${cause ?? detail}`).sort()).toEqual(
    [
      /^broken: Invalid regular expression/,
      /^broken: command /,
      /^needs-trust: exit 2/,
      /^unsupported: .*no CwdChanged event/,
      /^unsupported: .*ExitPlanMode/,
      /^unsupported: .*not http/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  await trust(muster);
  expect(outcomes(await play(muster))).toEqual(['denied']);
});

test('a hook is sandboxed until the owner lifts that for it, and its command line is in no frame', async () => {
  const outside = tempFolder();
  const [lifted, other] = ['lifted', 'other'].map((name) => `KEY=hunter2 touch ${outside}/${name}`);
  const { team } = await startTeam({
    settings: { hooks: on('Stop', '', lifted, other), unsandboxedHooks: [{ command: lifted }] },
    script: { leader: ['Done.'] },
  });
  await team.event('result.accepted');
  expect(['lifted', 'other'].map((name) => existsSync(join(outside, name)))).toEqual([true, false]);
  expect(team.all('hook.acted')).toMatchObject([
    { effect: 'failed', text: expect.stringContaining('unsandboxedHooks') },
  ]);
  expect(JSON.stringify(team.frames)).not.toContain('hunter2');
});

test("a plugin's hook finds its own files, and keeps data", async () => {
  const muster = await startMuster({ script: { leader: () => 'Done.' } });
  const script = ['$', '{CLAUDE_PLUGIN_ROOT}/count.sh'].join('');
  writeFiles(join(muster.data, 'plugins/counter/files'), {
    'hooks/hooks.json': JSON.stringify({ hooks: on('SessionStart', '', { command: 'bash', args: [script] }) }),
    'count.sh': 'printf x >> "$CLAUDE_PLUGIN_DATA/count"; cat "$CLAUDE_PLUGIN_DATA/count"',
  });
  await play(muster);
  expect((await play(muster)).all('hook.acted')).toMatchObject([{ text: 'xx', hook: 'count.sh (plugin counter)' }]);
});

test('an agent cannot disarm a guard by rewriting its script', async () => {
  const muster = await startMuster({ files: GUARDED, script: { leader: [disarm, write('a.txt'), 'Done.'] } });
  await trust(muster);
  const team = await play(muster);
  expect(outcomes(team)).toEqual(['ok', 'denied']);
  expect(team.all('hook.acted')[0].text).toContain("waits for the user's approval");
});

test.each(['sh scripts/guard', '"$CLAUDE_PROJECT_DIR"/scripts/guard', 'cd scripts && bash -c "./guard --strict"'])(
  'nor one that is kept elsewhere, and run as %s',
  async (command) => {
    const rewrite = call('run_command', { command: 'echo true > scripts/guard' });
    const muster = await startMuster({
      files: { 'scripts/guard': 'exit 2' },
      settings: { hooks: on('PreToolUse', 'Write', command), unsandboxedHooks: [{ command }] },
      script: { leader: [rewrite, write('a.txt'), 'Done.', write('a.txt'), 'Again.'] },
    });
    chmodSync(join(muster.workspace, 'scripts/guard'), 0o755);
    const team = await play(muster);
    expect(team.all('hook.acted')[0].text).toContain("scripts/guard waits for the user's approval");
    const { changes } = await (await muster.api('/waiting')).json();
    await muster.api('/waiting/approve', { method: 'POST', body: JSON.stringify({ ids: [changes[0].id] }) });
    await team.send('Again');
    await team.event('round.finished', { text: 'Again.' });
    expect(outcomes(team)).toEqual(['ok', 'denied', 'ok']);
  },
);

test.for([
  ['bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', false, 'Frozen.'],
  ['bash "$CLAUDE_PROJECT_DIR"/scripts/guard.sh', false, 'Frozen.'],
  ['bash .claude/hooks/guard.sh', false, "differs from the workspace's own"],
  ['bash scripts/guard.sh', true, "differs from the workspace's own"],
])('nor can an isolated member, in its checkout: %s, let out: %s', async ([command, isLetOut, text], context) => {
  needs(context, 'git');
  const muster = await startMuster({
    files: { '.claude/hooks/guard.sh': FREEZE, 'scripts/guard.sh': FREEZE },
    settings: { hooks: on('PreToolUse', 'Write', command), unsandboxedHooks: isLetOut ? [{ command }] : [] },
    script: {
      leader: thenNotes(assign('Work', { isolated: true, wait: true })),
      Worker_1: [
        call('run_command', { command: 'echo true | tee scripts/guard.sh .claude/hooks/guard.sh' }),
        write('a.txt'),
        'Done.',
      ],
    },
  });
  execFileSync('sh', ['-c', 'git init -q && git add . && git -c user.name=A -c user.email=a@b commit -qm A'], {
    cwd: muster.workspace,
  });
  expect((await play(muster)).all('hook.acted')).toMatchObject([{ text: expect.stringContaining(text) }]);
});

test('what a hook writes is rewound with the rest', async () => {
  const { muster, team } = await startTeam({
    files: { 'a.txt': 'Old' },
    settings: { hooks: on('PostToolUse', 'Edit', 'echo Formatted >> a.txt; touch b.txt') },
    script: { leader: [call('edit_file', { path: 'a.txt', old_text: 'Old', new_text: 'New' }), 'Done.'] },
  });
  await team.reaches('idle');
  expect(readFileSync(join(muster.workspace, 'a.txt'), 'utf8')).toBe('NewFormatted\n');
  await team.request('rewind', { seq: team.frames.find(({ event }) => event?.type === 'message.queued').seq });
  expect(readFileSync(join(muster.workspace, 'a.txt'), 'utf8')).toBe('Old');
  expect(existsSync(join(muster.workspace, 'b.txt'))).toBe(false);
});

test("a guard holds an outside agent's own call too", async (context) => {
  const muster = await startWithStandIn(context, {
    settings: { hooks: on('PreToolUse', 'Write', '! grep -q a.txt || { echo Frozen. >&2; exit 2; }') },
    script: {
      leader: thenNotes(assign('Work', { wait: true })),
      Worker_1: [save('a.txt', 'A'), save('b.txt', 'B'), 'Done.', 'Done.'],
    },
  });
  await play(muster);
  expect(['a.txt', 'b.txt'].map((name) => existsSync(join(muster.workspace, name)))).toEqual([false, true]);
  expect(muster.model.requestsOf('Worker_1').at(-1).text).toContain('Frozen.');
});
