import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { assign, call, thenNotes } from '../../support/model.ts';
import { startSchedules, YEARLY } from './support.ts';

test('the leader schedules on its own terms, and the user approves each time', async () => {
  const schedule = (more) => call('schedule', { ...YEARLY, ...more });
  const leader = thenNotes(schedule({ when: 'soon' }), schedule({ permissions: 'unrestricted' }), schedule());
  const { muster, list } = await startSchedules({ script: { leader } });
  const team = await muster.create({ permissions: 'ask', branch: true, budget: { tokens: 500_000 } });
  await team.send('Every New Year, write the digest');

  const { approval, reason, remember } = await team.event('approval.requested');
  expect(muster.model.requests[1].last).toContain('neither a cron rule');
  expect(reason).toContain(`as team-leader, on a new branch of ${muster.workspace}, in the mode ask`);
  expect(reason).toMatch(/1 January \d+ at 09:00.*\(UTC\)/);
  expect(remember).toEqual([]);
  expect(await list()).toEqual([]);
  await team.decide({ approval, allow: true });

  const second = await team.until(() => team.all('approval.requested')[1]);
  await team.decide({ approval: second.approval, allow: false });
  await team.reaches('idle');
  expect(await list()).toMatchObject([{ ...YEARLY, permissions: 'ask', branch: true, budget: { tokens: 500_000 } }]);

  const tool = muster.model.requests[0].body.tools.find((each) => each.function.name === 'schedule');
  expect(countTokens(JSON.stringify(tool))).toBeLessThan(120);
});

test.each(['readonly', 'auto', 'unrestricted'])('in the mode %s too, only the user approves', async (permissions) => {
  const { muster, list } = await startSchedules({
    script: { leader: thenNotes([assign('Work'), call('schedule', YEARLY)]), '*': () => 'Done.' },
  });
  const team = await muster.create({ permissions });
  await team.send('Go');
  const { approval, review } = await team.event('approval.requested');
  expect(review).toBeUndefined();
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(await list()).toMatchObject([{ permissions }]);
  expect(muster.model.requestsOf('Worker_1')[0].tools).not.toContain('schedule');
});
