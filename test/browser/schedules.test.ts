import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deliver, ON_WEBHOOK, startSchedules } from '../features/schedules/support.ts';
import { writeFiles } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { roleFile } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('a schedule is made, run, read, edited, paused and deleted', async (context) => {
  const write = call('write_file', { path: 'digest.md', content: 'News' });
  const { muster, list, request, runsAre } = await startSchedules({
    script: { leader: ['Three <b>issues</b> are new, and none is urgent.', write, 'Saved the digest.'] },
  });
  const browser = await startBrowser(context, { timezoneId: 'Europe/Berlin', locale: 'en-GB' });
  const { page, click, field, sees, reads, button, region, isAccessible } = await browser.open(muster.link);
  await click('Schedules');
  await sees('No schedule yet');

  await click('New schedule');
  await field('Name').fill('Digest');
  await field('Task').fill('Summarise the issues that were opened since last week.');
  await field('Repeat').selectOption('Every week');
  await field('On').selectOption('Friday');
  await field('At').fill('17:30');
  await field('Run by').selectOption('Generalist');
  await field('Mode').selectOption('Ask first');
  await page.getByRole('checkbox', { name: 'its own branch' }).check();
  await expect.poll(() => field('Next runs').innerText()).toMatch(/Fri.*17:30/);
  await isAccessible();
  await click('Save');
  await sees('Every Friday at 17:30 (Europe/Berlin)');
  // Nothing but the test starts a run from here on.
  await click('Pause Digest');
  await button('Resume Digest').waitFor();

  await click('Run now');
  await sees('Three <b>issues</b> are new');
  await button('Schedules 1 unread').waitFor();
  await click('Run now');
  await sees('The last run awaits your approval');
  expect(await button('Run now').isDisabled()).toBe(true);
  await isAccessible();

  await region('Digest').getByRole('link', { name: 'Unread' }).click();
  await reads('and none is urgent');
  await click('Schedules');
  const [{ conversation }] = await runsAre('needs_user', 'done');
  const team = await muster.watch(conversation);
  await team.decide({ approval: team.state.approvals[0].approval, allow: true });
  await sees('Saved the digest.');
  await click('Mark read');
  await button('Schedules').waitFor();

  await click('Edit Digest');
  await field('Repeat').selectOption('By a cron rule');
  expect(await field('Cron rule').inputValue()).toBe('30 17 * * 5');
  await field('Cron rule').fill('0 6 1 1,7 *');
  const [{ id }] = await list();
  await request('PUT', `/${id}`, { name: 'Digest', task: 'Theirs.', when: '0 9 1 1 *', timeZone: 'UTC' });
  await click('Save');
  await sees('Replace the newer Digest?');
  await click('Replace');
  await sees('By the rule 0 6 1 1,7 *');
  expect(await list()).toMatchObject([{ role: 'generalist', permissions: 'ask', branch: true, paused: true }]);

  await click('Delete Digest');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await sees('No schedule yet');
});

test('an open page shows that a role is gone and a delivery failed, and that delivery can be sent again', async (context) => {
  const roles = { 'triager.md': roleFile('Triager') };
  const { muster, request } = await startSchedules({ roles, script: { leader: ['Labelled.'] } });
  const hook = await request('POST', '', { ...ON_WEBHOOK, role: 'triager' });
  const { page, click, sees, button } = await (await startBrowser(context)).open(muster.link);
  await click('Schedules');
  await sees('On its webhook');

  rmSync(join(muster.roleFolder, 'triager.md'));
  await sees('No run can start. There is no role "triager".');
  expect(await deliver(hook, '{"issue":1}')).toBe('200 queued');
  await sees('Failed');
  await button('Schedules 1 unread').waitFor();

  writeFiles(muster.roleFolder, roles);
  await page.getByText('No run can start').waitFor({ state: 'detached' });
  expect(await deliver(hook, '{"issue":1}')).toBe('200 queued');
  await sees('Labelled.');
  expect(await deliver(hook, '{"issue":1}')).toBe('200 repeated');
});
