import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInstructions } from '../../../server/features/instructions/instructions.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { assign } from '../../support/model.ts';
import { API_KEY, startTeam } from '../../support/muster.ts';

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

test('AGENTS.md is bounded, and no link makes it another way to read', () => {
  const workspace = tempFolder({
    '.env': 'private',
    'CLAUDE.md': 'Shared.',
    'data/token': 'private',
    long: 'x'.repeat(1e6),
  });
  const files = createInstructions({ dataFolder: join(workspace, 'data'), secrets: () => [] });
  function linkedTo(target) {
    rmSync(join(workspace, 'AGENTS.md'), { force: true });
    symlinkSync(target, join(workspace, 'AGENTS.md'));
    return files.equip({ workspace, setup: {} }).news.instructions;
  }
  expect(linkedTo('nothing')).toBe('');
  expect(linkedTo('CLAUDE.md')).toContain('Shared.');
  expect(linkedTo('long')).toMatch(/\nx{31999}…\n\[More follows/);
  for (const target of ['.env', 'data/token', join(tempFolder({ a: 'private' }), 'a'), 'AGENTS.md', '.']) {
    expect(linkedTo(target)).not.toContain('private');
  }
});
