import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { STAND_IN } from '../support/agents.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { startBrowser } from './browser.ts';

const KEY = 'key-of-an-agent-0123456789';

test('an agent is added by its command, tested, edited with its key unseen, and removed', async (context) => {
  needs(context, 'bwrap');
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { '*': [call('get_word'), ({ last }) => last] } });
  const saved = () => JSON.parse(readFileSync(join(muster.data, 'models.json'), 'utf8')).models;
  const tab = await open(muster.link);
  await tab.page.goto(`${muster.url}/#/settings/models`);
  await tab.click('Add an agent');
  await tab.field('Name').fill('mine');
  await tab.field('Command').fill(`'${process.execPath}' '${STAND_IN}'`);
  await tab.field('Environment').fill(`MODEL_URL=${muster.model.url}\nMY_KEY=${KEY}`);
  await tab.isAccessible();
  await tab.click('Save');
  await tab.page.getByRole('region', { name: 'mine' }).getByRole('button', { name: 'Test' }).click();
  await tab.sees('can call the team’s tools');

  await tab.click('Edit mine');
  expect(await tab.field('Environment').inputValue()).not.toContain(KEY);
  await tab.field('Hosts').fill('a.example.com, b.example.com');
  await tab.click('Save');
  await expect
    .poll(() => saved().mine.agent)
    .toEqual({
      command: process.execPath,
      args: [STAND_IN],
      env: { MODEL_URL: muster.model.url, MY_KEY: KEY },
      hosts: ['a.example.com', 'b.example.com'],
    });

  await tab.click('Remove mine');
  await tab.click('Remove');
  await expect.poll(saved).toEqual({});
});
