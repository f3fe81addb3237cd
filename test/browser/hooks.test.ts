import { expect, test } from 'vitest';
import { on } from '../features/hooks/support.ts';
import { call } from '../support/model.ts';
import { openTeam } from './open-team.ts';

test('the feed shows each hook that acts, with its words as text, and none that is silent', async (context) => {
  const { tab } = await openTeam(context, {
    create: { permissions: 'unrestricted' },
    files: { 'guard.sh': 'echo "<b>Lock files</b> are generated." >&2; exit 2' },
    settings: {
      hooks: {
        ...on('SessionStart', '', 'echo Sprint 12 ends on Friday.'),
        ...on('UserPromptSubmit', '', 'true'),
        ...on('PreToolUse', 'Write', 'bash guard.sh'),
        ...on('Stop', '', 'bash chime.sh'),
      },
    },
    script: { leader: [call('write_file', { path: 'yarn.lock', content: 'A' }), 'I left the lock file alone.'] },
  });
  await tab.reads('was blocked by a PreToolUse hook');
  await tab.reads(/<b>Lock files<\/b> are generated\.\s+Hook: guard\.sh/);
  await tab.reads('had a Stop hook fail');
  await tab.reads('exit code 127');
  expect(await tab.count('Sprint 12')).toBe(0);
  await tab.feed.getByText('was given context by a SessionStart hook').click();
  await tab.reads('Sprint 12 ends on Friday.');
  expect(await tab.count('UserPromptSubmit')).toBe(0);
  await tab.isAccessible();
});
