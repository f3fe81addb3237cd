import { expect, test } from 'vitest';
import { assign, call, gate } from '../support/model.ts';
import { openTeam } from './open-team.ts';

const used = (input, cached) => ({
  usage: { prompt_tokens: input, completion_tokens: 500, prompt_tokens_details: { cached_tokens: cached } },
});

test('the costs sheet follows the work by member and task, and leads to the round that missed the cache', async (context) => {
  const until = gate();
  const { tab } = await openTeam(context, {
    script: {
      leader: [
        [assign('Dig a <b>hole</b>.', { wait: true }), used(4000, 0)],
        ['Done.', used(5000, 4000)],
      ],
      Worker_1: [
        [call('list_files', { pattern: '*' }), used(20_000, 10_000)],
        [{ text: 'Dug.', until }, used(30_000, 0)],
      ],
    },
  });
  await tab.click('Costs');
  const sheet = tab.page.getByRole('dialog', { name: 'Costs' });
  const figuresOf = (name) => () => sheet.getByRole('row', { name }).getByRole('cell').allTextContents();
  await expect.poll(figuresOf('T1 Dig a <b>hole</b>.')).toEqual(['1', '20K', '50%', '500', 'Unknown']);
  await sheet.getByText('Nothing did.').waitFor();

  until.open();
  await sheet.getByText('The provider missed').waitFor();
  await sheet.getByText('Worker_1 paid in full for 20K tokens, in 1 round').waitFor();
  await expect.poll(figuresOf('Worker_1')).toEqual(['2', '50K', '20%', '1K', 'Unknown']);
  await expect.poll(figuresOf('Leader')).toEqual(['2', '9K', '44%', '1K', 'Unknown']);
  await tab.isAccessible();
  await sheet.getByRole('button', { name: 'Show' }).click();
  await sheet.waitFor({ state: 'detached' });
  await tab.feed.getByText('Dug.').first().waitFor();
  expect(tab.page.url()).toMatch(/\d+$/);
});
