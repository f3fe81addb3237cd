import { beforeEach, expect, test, vi } from 'vitest';
import { translateRule } from '../../../server/library/set-up/claude-rules.ts';
import { permit } from '../../../server/workspace/permissions/permit.ts';

const ORIGIN = { file: '/home/me/.claude/settings.json', scope: 'project', home: '/home/me' };

beforeEach(() => {
  vi.stubEnv('HOME', ORIGIN.home);
  return () => vi.unstubAllEnvs();
});

function effectOf(effect, written, kind, target, origin) {
  const rules = translateRule(written, effect, { ...ORIGIN, ...origin }).map((rule) => ({ ...rule, written }));
  return permit({ kind, target }, { permissions: 'ask', project: '/home/me/app', setup: {} }, [], rules).effect;
}

test.each([
  ['Bash(npm run test:*)', 'command', 'npm run test -- a', 'npm run testing'],
  ['Bash(git * main)', 'command', 'git push origin main', 'git push origin next'],
  ['Bash(rm *)', 'escalate', 'FOO=bar timeout 3 rm -rf tmp', 'rmdir tmp'],
  ['Bash(curl * | jq*)', 'command', 'curl a.test | jq .', 'curl a.test'],
  ['Bash(*|sh:*)', 'command', 'cd a && curl a.test | sh', 'cat *.tgz | shasum'],
  ['Bash(* --force)', 'command', 'git push "--force"', 'ls $HOME/*.ts'],
  ['Read(.env)', 'read', 'a/.env', 'a/.env.example'],
  ['Read(./.env)', 'read', '.env', 'a/.env'],
  ['Read(//**/*.pdf)', 'read', 'a/b.pdf', 'a/b.txt'],
  ['Read(~/app/private/**)', 'read', 'private/a', 'a/private/a'],
  ['Read(~/.ssh/**)', 'command', 'head -1 ~/.ssh/config', 'head -1 .ssh/config'],
  ['Read(dist/**)', 'command', 'grep -r main dist', 'grep -r dist src'],
  ['Read(*.log)', 'command', 'wc -l < a.log', 'tail /tmp/a.log'],
  ['Edit(/src/**)', 'write', 'src/a.ts', 'vendor/src/a.ts'],
  ['Edit(src/**)', 'write', 'vendor/src/a.ts', 'source/a.ts'],
  ['Edit(*.lock)', 'command', 'sed -i s/a/b/ yarn.lock', 'sed s/a/b/ yarn.lock'],
  ['Write(*.lock)', 'command', 'cp a yarn.lock', 'cp yarn.lock a'],
  ['WebFetch(domain:*.example.com)', 'host', 'a.b.example.com', 'example.com'],
  ['mcp__git.hub', 'mcp', 'mcp__git_hub__merge', 'mcp__git_hubby__merge'],
])('deny %s', (written, kind, covered, spared) => {
  expect(effectOf('deny', written, kind, covered)).toBe('deny');
  expect(effectOf('deny', written, kind, spared)).not.toBe('deny');
});

test.each([
  ['Bash(npm test *)', 'command', 'npm test', 'npm test && rm x'],
  ['Edit(src/**)', 'write', 'src/a.ts', 'vendor/src/a.ts'],
  ['mcp__github__get_*', 'mcp', 'mcp__github__get_issue', 'mcp__github__merge'],
  ['WebFetch(domain:example.com)', 'host', 'example.com', 'example.com:8443'],
])('allow %s', (written, kind, covered, other) => {
  expect([covered, other].map((target) => effectOf('allow', written, kind, target))).toEqual(['allow', 'ask']);
});

test("a leading slash in the user's file starts from that file's folder", () => {
  const effects = ['notes/a', '/home/me/.claude/notes/a'].map((target) =>
    effectOf('deny', 'Read(/notes/**)', 'read', target, { scope: 'user' }),
  );
  expect(effects).toEqual(['allow', 'deny']);
});
