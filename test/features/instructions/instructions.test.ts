import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign, call } from '../../support/model.ts';
import { API_KEY, startMuster, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

test('AGENTS.md reaches every agent, redacted, and again only when it has changed', async () => {
  const script = { leader: [assign('Work', { wait: true }), 'Done.', 'Same.', 'New.'], Worker_1: ['Worked.'] };
  const { muster, team, model } = await startTeam({ script, files: { 'AGENTS.md': `\uFEFFUse tabs. ${API_KEY}` } });
  await team.event('round.finished', { text: 'Done.' });
  for (const agent of ['leader', 'Worker_1']) {
    expect(model.requestsOf(agent)[0].text).toMatch(/workspace's own instructions.*\n\nUse tabs\. \[redacted secret\]/);
  }
  await team.send('Again');
  await team.event('round.finished', { text: 'Same.' });
  writeFiles(muster.workspace, { 'AGENTS.md': 'Use spaces.' });
  await team.send('Once more');
  await team.event('round.finished', { text: 'New.' });
  const [, , same, changed] = model.requestsOf('leader');
  expect(same.last).not.toContain('own instructions');
  expect(changed.last).toContain('Use spaces.');
});

/** A server, and a way to get the first request of a new conversation. */
async function serve(files, home = {}) {
  const muster = await startMuster({ script: { '*': () => 'Done.' }, files, env: { HOME: tempFolder(home) } });
  async function firstRequest(fields, before) {
    const team = await muster.create(fields);
    await before?.(team);
    await team.send('Go');
    await team.event('round.finished');
    return muster.model.requests.at(-1).text;
  }
  return { muster, firstRequest };
}
const markersIn = (text) => text.match(/(?<=mark-)\w+/g) ?? [];

test("the user's file comes first, then each folder's from the repository's top down, with imports and rules", async (context) => {
  needs(context, 'git');
  const { muster, firstRequest } = await serve(
    {
      'GEMINI.md': 'mark-top',
      'apps/AGENTS.md': '\n',
      'apps/CLAUDE.md': Buffer.from('\uFEFFmark-apps\r\n', 'utf16le'),
      'apps/GEMINI.md': 'mark-outranked',
      'apps/shop/.claude/CLAUDE.md':
        'mark-shop\r\n<!-- mark-comment\r\n@../a.md -->\r\nSee @../docs/my\\ style.md, not `@../a.md`.\r\n```\r\n@../a.md\r\n```\r\nme@../a.md',
      'apps/shop/a.md': 'mark-unimported',
      'apps/shop/docs/my style.md': 'mark-style @more.md',
      'apps/shop/docs/more.md': 'mark-more @my\\ style.md',
      'apps/shop/CLAUDE.local.md': 'mark-local',
      'apps/shop/.claude/rules/a-broken.md': '---\npaths: [a\n---\nmark-broken',
      'apps/shop/.claude/rules/team/WORKFLOW.md': '\uFEFF---\r\ndescription: a: b\r\n---\r\nmark-rule',
      'apps/other/AGENTS.md': 'mark-sibling',
    },
    { '.claude/CLAUDE.md': 'mark-user @~/notes/me.md', 'notes/me.md': 'mark-me', '.claude/rules/a.md': 'mark-mine' },
  );
  execFileSync('git', ['init', '-q', muster.workspace]);
  const workspace = join(muster.workspace, 'apps/shop');
  const own = ['top', 'apps', 'shop', 'style', 'more', 'local', 'rule'];
  expect(markersIn(await firstRequest({ workspace }))).toEqual(['user', 'me', 'mine', ...own]);
  const share = (team) => team.request('share', { shared: true });
  expect(markersIn(await firstRequest({ workspace }, share))).toEqual(own);
});

test("a subfolder's file and a rule with paths arrive once, when work reaches them, after all that was sent", async () => {
  const read = (path) => call('read_file', { path });
  const { team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    script: {
      leader: [
        read('web/src/a.css'),
        read('web/src/a.tsx'),
        call('run_command', { command: 'cat api/a.go' }),
        read('node_modules/a/a.js'),
        'Done.',
        read('web/src/a.tsx'),
        'Again.',
      ],
    },
    files: {
      'web/CLAUDE.md': 'mark-web',
      'api/AGENTS.md': 'mark-api',
      'node_modules/a/AGENTS.md': 'mark-package',
      '.claude/rules/react.md': '---\npaths:\n  - **/*.{ts,tsx}\n---\nmark-react',
      '.claude/rules/root.md': '---\npaths: "*.css, *.go"\n---\nmark-root',
      ...Object.fromEntries(['web/src/a.css', 'web/src/a.tsx', 'api/a.go', 'node_modules/a/a.js'].map((a) => [a, 'A'])),
    },
  });
  await team.event('round.finished', { text: 'Done.' });
  await team.send('Once more');
  await team.event('round.finished', { text: 'Again.' });
  const requests = model.requestsOf('leader');
  const all = 'web,react,api';
  expect(requests.map(({ text }) => markersIn(text).join())).toEqual(['', 'web', 'web,react', all, all, all, all]);
  for (const [index, { body }] of requests.slice(1).entries()) {
    const { messages, tools } = requests[index].body;
    expect([body.tools, body.messages.slice(0, messages.length)]).toEqual([tools, messages]);
  }
});

test('a file is bounded, and no link or import is another way to read', async () => {
  const outside = join(tempFolder({ 'a.md': 'mark-outside' }), 'a.md');
  const { muster, firstRequest } = await serve(
    {
      '.env': 'mark-env',
      'closed.md': 'mark-denied',
      '.claude/settings.json': '{"permissions": {"deny": ["Read(closed.md)"]}}',
      long: 'x'.repeat(1e6),
    },
    { '.claude/shared.md': 'mark-shared', 'diary.md': 'mark-diary' },
  );
  writeFiles(muster.data, { 'a.md': 'mark-data' });
  const file = join(muster.workspace, 'AGENTS.md');
  function linkedTo(target) {
    rmSync(file, { force: true });
    symlinkSync(target, file);
    return firstRequest();
  }
  expect(await linkedTo('long')).toMatch(/\nx{31999}…\n\[More follows/);
  const closed = ['.env', join(muster.data, 'a.md'), outside];
  for (const target of [...closed, 'closed.md', 'AGENTS.md', '.', 'nothing'])
    expect(markersIn(await linkedTo(target))).toEqual([]);

  rmSync(file);
  const imports = [...closed, 'closed.md', '~/diary.md', '~/.claude/shared.md'];
  writeFiles(muster.workspace, { 'AGENTS.md': imports.map((path) => `@${path}`).join('\n') });
  expect(markersIn(await firstRequest())).toEqual([]);
  await muster.api('/settings', { method: 'PATCH', body: JSON.stringify({ trusted: [muster.workspace] }) });
  expect(markersIn(await firstRequest())).toEqual(['shared']);
});

test('a CLAUDE.md that is passed over is reported, unless it only repeats or imports AGENTS.md', async () => {
  const { muster } = await serve({ 'AGENTS.md': 'Use tabs.' });
  async function isReported(text) {
    writeFiles(muster.workspace, { 'CLAUDE.md': text });
    const { items } = await (await muster.api('/set-up')).json();
    return items.some(({ name }) => name === 'CLAUDE.md');
  }
  expect(await isReported('Use pnpm.')).toBe(true);
  expect(await isReported('Use tabs.\r\n')).toBe(false);
  expect(await isReported('@AGENTS.md\n')).toBe(false);
});
