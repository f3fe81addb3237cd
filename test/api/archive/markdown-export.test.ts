import { expect, test } from 'vitest';
import { startMuster } from '../../support/muster.ts';

test('the Markdown export lists the files attached to a message, as text', async () => {
  const files = { 'brief.md': 'A brief', '![x](y) ```.txt': 'Odd' };
  const muster = await startMuster({ files, script: { leader: ['Seen.'] } });
  const team = await muster.create();
  await team.send('Look', { attachments: Object.keys(files) });
  await team.reaches('idle');
  const markdown = await (await muster.api(`/conversations/${team.conversation}/export?format=markdown`)).text();
  expect(markdown).toContain('**Attached files**\n\n````text\nbrief.md\n![x](y) ```.txt\n````');
});
