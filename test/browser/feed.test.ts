import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes, times } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';
import { AUDITOR, busyTeam } from './busy-team.ts';
import { exchanges, importEvents, PIXEL, round } from './journals.ts';
import { openTeam } from './open-team.ts';

test('members stream side by side without moving the page, and fold to a line', async (context) => {
  const { open } = await startBrowser(context);
  const [more, done] = [gate(), gate()];
  const muster = await startMuster({
    files: { 'notes.txt': 'Old notes\n' },
    script: {
      leader: thenNotes([assign('One'), assign('Two')]),
      Worker_1: [
        [
          { text: 'Starting. ', until: more, more: `${'Many words. '.repeat(300)}Finale` },
          call('read_file', { path: 'notes.txt' }),
        ],
        { text: 'Reported', until: done },
      ],
      Worker_2: [{ text: 'Busy too', until: done }],
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  for (const words of ['Starting.', 'Busy too', 'Noted.']) await tab.reads(words);
  const tiles = tab.feed.getByRole('region', { name: 'At work' }).getByRole('button');
  const boxes = async () => Promise.all((await tiles.all()).map((tile) => tile.boundingBox()));
  await expect.poll(async () => new Set((await boxes()).map(({ y }) => y)).size).toBe(1);
  const heights = (await boxes()).map(({ height }) => height);

  more.open();
  await tab.reads('Reported');
  expect((await boxes()).map(({ height }) => height)).toEqual(heights);
  expect(await tab.count('Finale')).toBe(0);
  await tab
    .from('Worker_1')
    .getByRole('button', { name: /Read notes.txt/ })
    .click();
  await tab.reads('Finale');

  const task = tab.from('Leader').filter({ hasText: 'Task T1' });
  await task.getByText('Read', { exact: true }).waitFor();
  done.open();
  await task.getByText('Answered').waitFor();
  await tiles.first().waitFor({ state: 'detached' });
});

test('a call that is being written shows as words, and never as JSON', async (context) => {
  const unfinished = (tool, args) => [call(tool, args), hang()];
  const { tab } = await openTeam(context, {
    script: {
      leader: [assign('Write'), unfinished('tell', '{"to": "Worker_1", "message": "Keep it sho')],
      Worker_1: [unfinished('write_file', String.raw`{"path":"plums.md","content":"# Plums\n\"Ripe\" caf\u00e9 \u00`)],
    },
  });
  await expect.poll(() => tab.region('At work').innerText()).toMatch(/Write plums\.md\s+# Plums\n"Ripe" café$/);
  await expect.poll(() => tab.from('Leader').last().innerText()).toMatch(/Tell Worker_1\s+Keep it sho$/);
});

test('a folded step is named for what it changed, not for what it read first', async (context) => {
  const write = (path) => call('write_file', { path, content: 'Text.' });
  const { tab } = await openTeam(context, {
    script: {
      leader: thenNotes(assign('Write')),
      Worker_1: [[call('list_files', { pattern: '*' }), write('a.txt'), write('b.txt')], 'Written.'],
    },
  });
  await tab.reads('Written.');
  expect(await tab.from('Worker_1').first().innerText()).toMatch(/Write a\.txt\s+\+2 more/);
});

test('a busy team has distinct colours, highlighted code and no accessibility fault in either theme', async (context) => {
  const { open } = await startBrowser(context);
  const tab = await open((await startMuster(busyTeam)).link);
  await tab.say('Go');
  await tab.reads('currency symbol');
  await tab.feed.locator('.hljs-keyword', { hasText: 'const' }).waitFor();
  await tab.from('Worker_1').getByText('Queued').waitFor();
  const colours = async () => {
    await tab.agent(AUDITOR).waitFor();
    return tab.page
      .getByRole('button', { name: /^Inspect / })
      .locator('bdi')
      .evaluateAll((names) => names.map((name) => getComputedStyle(name).color));
  };
  const before = await colours();
  expect(new Set(before).size).toBe(9);

  await tab.click('Timeline');
  await tab.page.getByRole('toolbar', { name: AUDITOR }).waitFor();
  for (const colorScheme of ['dark', 'light']) {
    await tab.page.emulateMedia({ colorScheme });
    await tab.isAccessible();
  }
  await tab.page.reload();
  expect(await colours()).toEqual(before);

  await tab.page.setViewportSize({ width: 390, height: 760 });
  expect((await tab.region('At work').boundingBox()).height).toBeLessThan(120);
  expect(await tab.feed.evaluate((feed) => feed.scrollWidth - feed.clientWidth)).toBe(0);
});

test('calls show as what they are', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const conversation = await importEvents(muster, [
    ...round(1, {
      warning: 'The model cut its context short.',
      calls: [
        ['browser', { action: 'screenshot' }, { output: 'Taken.', images: [PIXEL] }],
        ['web_fetch', { url: 'https://example.com/' }, { output: 'A **bold** page' }],
        ['mcp__tracker__list_issues', { open: true }, { output: '{"issues":[]}' }],
        ['run_command', { command: 'make' }, { output: '10%\r100%\n\u001b[32mbuilt\u001b[0m' }],
      ],
    }),
  ]);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, conversation));
  await tab.reads('The model cut its context short.');
  await expect.poll(() => tab.feed.getByText('built').innerText()).toBe('100%\nbuilt');
  await tab.click('Fetch https://example.com/');
  await expect.poll(() => tab.feed.locator('strong').innerText()).toBe('bold');
  await tab.click('tracker list_issues');
  await tab.feed.locator('.hljs-attr', { hasText: 'issues' }).waitFor();
  await tab.isAccessible();

  await tab.click('Screenshot');
  const picture = tab.page.getByRole('dialog').getByRole('img', { name: 'Screenshot' });
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBe(1);
});

test('a search with no provider offers to set one up', async (context) => {
  const { tab } = await openTeam(context, {
    create: { role: 'researcher' },
    script: { leader: [call('web_search', { query: 'tides' }), 'I could not search.'] },
  });
  await tab.reads('I could not search.');
  expect(await tab.feed.getByRole('link', { name: 'Set up search' }).getAttribute('href')).toBe('#/settings/search');
});

test('search and filters reach the whole history, and a row has a link', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const first = round(1, { calls: [['read_file', { path: 'jam.txt' }, { output: 'Seville Marmalade (柑橘)' }]] });
  const conversation = await importEvents(muster, [...first, ...exchanges(400, 2)]);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, conversation));
  await tab.reads('Reply 401');

  await tab.click('Search and filter');
  const search = tab.page.getByLabel('Search this conversation');
  await search.fill('marmalade (柑');
  await tab.sees(/^1 found/);
  await tab.reads('Seville Marmalade');
  await expect.poll(() => tab.page.evaluate(() => CSS.highlights.get('found')?.size)).toBe(2);
  await tab.isAccessible();
  await tab.page.getByLabel('Kind').selectOption('Edits');
  await tab.reads('Nothing matches.');
  await search.fill('');
  await tab.page.getByLabel('Kind').selectOption('Messages from people');
  await tab.sees('400 found');
  expect(await tab.from('Leader').count()).toBe(0);

  await search.fill('question 123.');
  await tab.sees(/^1 found/);
  await tab.click('Go here and copy the link');
  const marked = tab.feed.locator('[aria-current]').getByText('Question 123.');
  await marked.waitFor();
  await tab.page.reload();
  await marked.waitFor();
});

test('the feed can be narrowed to one agent', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: {
      leader: thenNotes(times(2, (index) => assign(`Job ${index + 1}`))),
      '*': ({ agent }) => `${agent} is done.`,
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  for (const name of ['Worker_1', 'Worker_2']) await tab.reads(`${name} is done.`);
  await tab.click('Search and filter');
  await tab.page.getByRole('combobox', { name: 'Agent' }).selectOption('Worker_2');
  await tab.sees('2 found');
  await tab.reads('Worker_2 is done.');
  expect(await tab.feed.innerText()).not.toMatch(/Job 1|Worker_1/);
});
