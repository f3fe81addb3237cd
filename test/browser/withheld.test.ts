import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test("someone else's page has no way to what was rewound, and shows it once its creator brings it back", async (context) => {
  const muster = await startMuster({ script: { leader: ['Stripes.', 'Horns.'] } });
  const team = await muster.create();
  await team.request('share', { shared: true });
  await team.send('The zebra');
  await team.reaches('idle');
  await team.request('rewind', { seq: team.events.findIndex(({ from }) => from === 'user') + 1 });
  await team.send('The yak');

  const { link } = await invite(muster, 'Olga', 'operator');
  const olga = await (await startBrowser(context)).open(link);
  await olga.page.getByRole('link', { name: 'The yak' }).first().click();
  await olga.reads('Horns.');
  expect(await olga.page.content()).not.toMatch(/zebra|Stripes/);
  expect(await olga.button('Undo').count()).toBe(0);
  await olga.click('Rewind to before this message');
  await olga.sees('You cannot undo this');
  await olga.click('Cancel');

  await team.request('rewind', { seq: team.state.rewinds[0].seq });
  await olga.reads('The zebra');
  await olga.reads('Stripes.');
  expect(await olga.count('Horns.')).toBe(0);
});
