import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quote } from '../../../server/workspace/permissions/command-line.ts';
import { permit } from '../../../server/workspace/permissions/permit.ts';

const rule = (effect, kind, pattern) => ({ effect, kind, pattern });
const judge = (kind, target, { mode = 'workspace', rules, remembered = [], ...more } = {}) =>
  permit({ kind, target, ...more }, { permissions: mode, setup: { rules } }, remembered);
const effect = (...args) => judge(...args).effect;
const offered = (...args) => judge(...args).remember.map(({ pattern }) => pattern);

test.for([
  ['readonly', 'allow deny allow deny ask ask deny allow ask'],
  ['ask', 'allow ask ask ask ask ask ask allow ask'],
  ['workspace', 'allow allow allow ask ask ask ask allow ask'],
  ['auto', 'allow allow allow ask ask ask ask allow ask'],
  ['unrestricted', 'allow allow allow allow allow allow allow allow allow'],
])('the defaults of %s, which no allow in a role widens', ([mode, expected]) => {
  const kinds = ['read', 'write', 'command', 'escalate', 'host', 'private-host', 'mcp'];
  for (const rules of [undefined, kinds.map((kind) => rule('allow', kind, '*'))]) {
    const effects = [
      ...kinds.map((kind) => effect(kind, 'x', { mode, rules })),
      effect('mcp', 'x', { mode, rules, harmless: true }),
      effect('read', '.env', { mode, rules, caution: 'It may hold secrets.' }),
    ];
    expect(effects.join(' ')).toBe(expected);
  }
});

const GIT_LOG = [rule('deny', 'command', '*'), rule('allow', 'command', 'git log *')];

test.for(['git log', 'git  "log" -3 2>&1', "git log --format='%h *' >/dev/null", '(git log; git log) | git log # x'])(
  'a scoped grant covers %s',
  (line) => {
    expect(effect('command', line, { rules: GIT_LOG })).toBe('allow');
    expect(effect('escalate', line, { rules: GIT_LOG })).toBe('ask');
  },
);

test.for([
  'git logs',
  '"git log"',
  'git log && touch x',
  'git log\ntouch x',
  'git log & touch x',
  'git log | sh',
  'git log $(touch x)',
  'git log "`touch x`"',
  'git log <(touch x)',
  'git log $X',
  'git log {a,b}',
  'git log *',
  'git log ~',
  'git log > x',
  'git log >&x',
  '{ git log; } > x',
  'git log <<E\n$(touch x)\nE',
  'PAGER=x git log',
  'PATH=.; git log',
  'for PATH in .; do git log; done',
  'git() { git log; }; git log',
  '((PATH=1)); git log',
  'git log "',
  '('.repeat(50_000),
  '',
])('nothing rides on a grant or a remembered rule: %#', (line) => {
  expect(effect('command', line, { rules: GIT_LOG, mode: 'unrestricted' })).toBe('deny');
  expect(effect('escalate', line, { rules: GIT_LOG })).toBe('deny');
  expect(effect('command', line, { mode: 'ask', remembered: GIT_LOG.slice(1) })).toBe('ask');
});

test('a deny catches whatever could be the command, and leaves the rest', () => {
  const rules = [rule('deny', 'command', 'git push *')];
  const hidden = ['/usr/bin/git push', 'echo "$(git push)"', 'A=1 git pu\\sh >x', 'git $X', '$X', 'env git push'];
  for (const line of [...hidden, 'sh -c "git push"', 'echo git push | bash', 'eval x'])
    expect(effect('command', line, { rules }), line).toBe('deny');
  for (const line of [
    'git log $X > out',
    'echo git push',
    'bash build.sh',
    'for a in b; do ls $a; done',
    'find . -name x',
  ])
    expect(effect('command', line, { rules }), line).toBe('allow');
});

test('paths, hosts and tools match their patterns, and the last rule wins', () => {
  const verdicts = (kind, rules, ...targets) => targets.map((target) => effect(kind, target, { rules })).join(' ');
  const paths = [rule('deny', 'write', '*'), rule('allow', 'write', 'docs/**'), rule('ask', 'write', '*.lock')];
  expect(verdicts('write', paths, 'docs/.a/b', 'src/docs/a', 'docs/a.LOCK', '')).toBe('allow deny ask deny');
  const hosts = [rule('deny', 'host', '*.a.test'), rule('allow', 'host', 'ok.a.test:81')];
  expect(verdicts('host', hosts, 'X.a.test.:82', 'xa.test', 'ok.a.test:81', 'ok.a.test')).toBe('deny ask ask deny');
  expect(verdicts('mcp', [rule('deny', 'mcp', 'mcp__a__*')], 'mcp__a__b', 'mcp__ab__c')).toBe('deny ask');
});

test('what is offered for remembering is narrow', () => {
  const mode = 'ask';
  expect(offered('command', 'git status -s && rm "a b"', { mode })).toEqual(['git status *', "rm 'a b'"]);
  expect(offered('escalate', 'git status -s')).toEqual(['git status -s']);
  expect(offered('command', 'python3 a.py', { mode })).toEqual(['python3 a.py']);
  for (const line of ['bash', 'ls | python3 -', 'env ls', 'ls > x'])
    expect(offered('command', line, { mode })).toEqual([]);

  const { remember: remembered } = judge('private-host', 'localhost');
  expect(effect('private-host', 'localhost', { remembered })).toBe('allow');
  expect(effect('private-host', 'localhost:22', { remembered })).toBe('ask');
  expect(effect('escalate', 'ls', { remembered: [rule('allow', 'command', 'ls *')] })).toBe('ask');
  expect(effect('read', '.env', { caution: 'Secret.', remembered: [rule('allow', 'read', '*')] })).toBe('ask');
});

test('an offered rule allows its own action and no neighbour', () => {
  const word = fc.string({ unit: fc.constantFrom(...`a *?[]{}()!'"$+@|,`), minLength: 1 });
  const property = fc.property(word, (name) => {
    for (const [kind, target, other] of [
      ['escalate', `touch ${quote(name)}`, `touch ${quote(name)} b`],
      ['write', name, `b/${name}`],
      ['write', `b/${name}`, `b/${name}b`],
    ]) {
      const options = { mode: 'ask', remembered: judge(kind, target, { mode: 'ask' }).remember };
      expect([effect(kind, target, options), effect(kind, other, options)]).toEqual(['allow', 'ask']);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
