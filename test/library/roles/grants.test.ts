import { expect, test } from 'vitest';
import { permit } from '../../../server/workspace/permissions/permit.ts';
import { readHeader } from './support.ts';

const rulesOf = (header) =>
  (readHeader(header).rules ?? []).map(({ kind, effect, pattern }) => `${kind} ${effect} ${pattern}`);

test.each([
  ['tools: Read, Bash', []],
  ['tools: Bash(git log:*)', ['command deny *', 'command allow git log *']],
  ['disallowedTools: Bash(rm:*, sudo:*)', ['command deny rm *', 'command deny sudo *']],
  [
    'tools: Bash(git:*)\ndisallowedTools: Bash(git push:*)',
    ['command deny *', 'command allow git *', 'command deny git push *'],
  ],
  ['tools: Bash(git:*)\npermission: {bash: ask}', ['command deny *', 'command ask git *']],
  ['permission: {bash: {"*": ask, "npm run test:*": allow}}', ['command ask *', 'command allow npm run test:*']],
  ['permission: {bash: {"ls *": allow, "*": deny}}', []],
  ['tools: Bash(ls), Bash(ls | wc)', ['command deny *', 'command allow ls']],
  ['tools: Edit(./src/**), Write(/src/**)', ['write deny *', 'write allow src/**']],
  ['tools: Read(src/**), Grep(src/**)', ['read deny *', 'read allow src/**']],
  ['tools: Edit(*.md), Write', ['write deny *', 'write allow **/*.md']],
  [
    'permission: {edit: {"*": deny, "docs/*": allow, "a/*.md": ask}}',
    ['write deny *', 'write allow docs/**', 'write ask a/**/*.md'],
  ],
  ['disallowedTools: Read(.env), Read(~/.ssh/**)', ['read deny **/.env', 'read deny **/.ssh/**']],
  [
    'tools: WebFetch(domain:Docs.example)',
    ['host deny *', 'host allow docs.example', 'private-host deny *', 'private-host allow docs.example'],
  ],
  ['permission: {"github_*": ask}', ['mcp ask *']],
])('%j becomes rules', (header, rules) => {
  expect(rulesOf(header)).toEqual(rules);
});

test.each([
  ['tools: Read, Bash\ndisallowedTools: Bash(curl * | sh)', ['read_file']],
  ['tools: Bash(git:*)\nallowedTools: Bash(npm:*)', []],
  ['tools: Edit(src/**), Write(docs/**)', ['edit_file']],
  ['tools: Read(//etc/**)', []],
  ['tools: Read, Grep\npermission: {grep: {"password*": deny}}', ['read_file']],
  ['tools: WebFetch(https://a.example/docs/*)', []],
  ['tools: WebSearch\npermission: {websearch: ask}', []],
])('%j is withheld where no rule can say it', (header, tools) => {
  const role = readHeader(header);
  expect(role.tools).toEqual(tools);
  expect(role.notices).toContain('scoped-tool-withheld');
});

test.each([
  ['', ['*']],
  ['tools: *', ['*']],
  ['tools: [Read, mcp__*]', ['*']],
  ['tools: Read', []],
  ['tools: [search/usages, pond_depth]', []],
  ['tools: mcp__shed__count mcp__barn', ['mcp__shed__count', 'mcp__barn__*']],
  ['tools: [loom/*, io.acme/docs/find]', ['mcp__loom__*', 'mcp__io.acme/docs__find']],
  ['tools: [mcp_shed_*, barn__count]', ['mcp_shed_*', 'mcp__barn__count']],
  ['tools: {"shed_*": false}', ['*', '!mcp_shed_*']],
  ['tools: mcp__shed\ndisallowedTools: mcp__shed__burn', ['mcp__shed__*', '!mcp__shed__burn']],
  ['tools: mcp__shed__count(seeds)', []],
  ['disallowedTools: mcp__*', []],
  ['permission: {"*": deny, read: allow}', []],
])('%j grants the MCP tools %j', (header, mcp) => {
  expect(readHeader(header).mcp).toEqual(mcp);
});

test.each([
  ['tools: Bash(git log:*)', 'command', 'git log', 'git log && git push'],
  ['tools: Edit(./README.md)', 'write', 'README.md', 'docs/README.md'],
  ['permission: {edit: {"*": deny, "docs/*": allow}}', 'write', 'docs/a/b.md', 'src/docs/b.md'],
  ['disallowedTools: Read(notes)', 'read', 'notes.md', 'a/notes/b.md'],
  ['disallowedTools: WebFetch(domain:a.example)', 'host', 'b.example', 'a.example:8080'],
])('the rules of %j mean the same to permissions', (header, kind, within, beyond) => {
  const scope = { permissions: 'unrestricted', setup: readHeader(header) };
  expect([within, beyond].map((target) => permit({ kind, target }, scope, []).effect)).toEqual(['allow', 'deny']);
});
