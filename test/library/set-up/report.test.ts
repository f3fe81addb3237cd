import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { roleFile, startMuster } from '../../support/muster.ts';

test('check and the route say what is in effect, waits for trust, is not supported or is broken', async () => {
  const muster = await startMuster({
    env: { HOME: tempFolder({ '.claude/CLAUDE.md': 'Be brief.', '.claude/settings.json': '{"model": ' }) },
    files: {
      'AGENTS.md': 'See @docs/gone.md and ask @maintainers.',
      'CLAUDE.md': 'Something that only this file says.',
      'web/CLAUDE.md': 'Use React.',
      '.cursorrules': 'Use tabs.',
      '.claude/agents/helper.md': roleFile('Helper', 'tools: Read, TodoWrite'),
      '.claude/agents/painter.md': roleFile('Painter', 'color: blue'),
      '.claude/settings.json': JSON.stringify({
        statusLine: {},
        permissions: { deny: ['Read(.env)', 'TodoWrite', 'Bash(rm'], allow: ['Bash(ls *)'], defaultMode: 'plan' },
      }),
    },
  });
  const { items, trusted } = await (await muster.api('/set-up')).json();
  const named = (state) => items.flatMap((item) => (item.state === state ? item.name : []));
  expect(trusted).toBe(false);
  expect(named('in-effect')).toEqual(
    expect.arrayContaining(['~/.claude/CLAUDE.md', 'AGENTS.md', 'web/CLAUDE.md', 'deny Read(.env)', 'helper']),
  );
  expect(named('needs-trust')).toEqual(['allow Bash(ls *)']);
  expect(named('unsupported').sort()).toEqual(
    [
      '.cursorrules',
      'CLAUDE.md',
      'deny TodoWrite',
      'helper',
      'painter',
      'permissions.defaultMode',
      'statusLine',
    ].sort(),
  );
  expect(named('broken')).toEqual(['docs/gone.md', 'deny Bash(rm', 'settings.json']);

  const { code, stdout } = await muster.launch(['check']).ended;
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ok +In effect, permission rules: deny Read\(\.env\)$/m);
  expect(stdout).toMatch(/^notice +Waiting for trust, permission rules: allow Bash\(ls \*\)$/m);
  expect(stdout).toMatch(/^notice +Not supported: .*settings\.json: statusLine: Muster has no such setting$/m);
  expect(stdout).toMatch(/^fault .*docs\/gone\.md: AGENTS\.md imports it, but it is missing$/m);
  expect(stdout).toMatch(/^fault .*settings\.json: deny Bash\(rm: it must have the form/m);
});
