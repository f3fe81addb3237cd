import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { times } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { COMMIT, sh, write } from '../workspace/checkpoints/support.ts';
import { linkTo, startBrowser } from './browser.ts';
import { PIXEL } from './journals.ts';
import { openTeam } from './open-team.ts';

const DOT = Buffer.from(PIXEL.data, 'base64');
const linksIn = (part) =>
  part.getByRole('link').evaluateAll((all) => all.map((link) => `${link.textContent} → ${link.title}`));
const widthOf = (image) => image.evaluate((element) => element.decode().then(() => element.naturalWidth));

test('paths and relative links open their files, and other words stay words', async (context) => {
  const files = {
    'src/long.ts': Array.from({ length: 300 }, (_, index) => `// Line ${index + 1}`).join('\n'),
    'docs/my notes.md': '# Notes\n\n![Dot](img/dot.png) [Code](../src/long.ts)',
    'docs/img/dot.png': DOT,
    '.env': 'A=1',
  };
  const reply =
    'See src/long.ts:200, `docs/my notes.md` and [the notes](docs/my%20notes.md#top). Run `node long.ts`. ' +
    'Not gone.ts, [this](gone.md), .env, and/or 1.5.\n\n![A dot](docs/img/dot.png)';
  const { muster, team, tab } = await openTeam(context, { files, script: { leader: () => reply } });
  await expect
    .poll(() => linksIn(tab.from('Leader')))
    .toEqual([
      'src/long.ts:200 → src/long.ts',
      'docs/my notes.md → docs/my notes.md',
      'the notes → docs/my notes.md',
      'long.ts → src/long.ts',
      ' → docs/img/dot.png',
    ]);
  expect(await widthOf(tab.feed.getByRole('img', { name: 'A dot' }))).toBeGreaterThan(0);
  await tab.isAccessible();

  const sheet = tab.page.getByRole('dialog');
  await tab.feed.getByRole('link', { name: 'src/long.ts:200' }).click();
  const [mark, line] = [sheet.locator('mark'), sheet.locator('.hljs-comment', { hasText: 'Line 200' })];
  await line.waitFor();
  const { y } = await mark.boundingBox();
  expect(Math.abs(y - (await line.boundingBox()).y)).toBeLessThan(8);
  expect(y).toBeLessThan(900);
  await tab.click('Close');

  await tab.feed.getByRole('link', { name: 'the notes' }).click();
  expect(await widthOf(sheet.getByRole('img', { name: 'Dot' }))).toBeGreaterThan(0);
  await sheet.getByRole('link', { name: 'Code' }).click();
  await tab.page.getByRole('dialog', { name: 'src/long.ts' }).getByText('Line 300').waitFor();

  await team.request('share', { shared: true });
  const viewer = await (await startBrowser(context)).open((await invite(muster, 'Vera', 'viewer')).link);
  await viewer.page.goto(linkTo(muster, team.conversation));
  await viewer.reads('Image: A dot');
  expect(await linksIn(viewer.from('Leader'))).toEqual([]);
});

test("on a branch, links and completion follow the conversation's checkout, also for a file that comes later", async (context) => {
  needs(context, 'git');
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    files: { 'a.txt': 'a' },
    script: {
      leader: ['Soon.', write('out/report.md', 'All is **well**'), () => `It is in ${muster.workspace}/out/report.md.`],
    },
  });
  sh(muster.workspace, `git init -q && ${COMMIT}`);
  const tab = await open(muster.link);
  await tab.page.getByRole('switch', { name: 'Own branch' }).click();
  await tab.say('Turn a.txt into out/report.md');
  await expect.poll(() => linksIn(tab.from('You'))).toEqual(['a.txt → a.txt']);
  await tab.reads('Soon.');
  await tab.say('Now');
  await tab.from('You').getByRole('link', { name: 'out/report.md' }).waitFor();
  await tab.feed.getByRole('link', { name: `${muster.workspace}/out/report.md` }).click();
  await expect.poll(() => tab.page.getByRole('dialog').locator('strong').innerText()).toBe('well');
  expect(existsSync(join(muster.workspace, 'out'))).toBe(false);
  await tab.click('Close');
  await tab.composer.fill('Check @rep');
  await tab.page.getByRole('option', { name: 'report.md out/' }).waitFor();
});

test('@ completes files beside members, at the caret, and attaches them', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    files: {
      ...Object.fromEntries(times(30, (index) => [`old/${index}.txt`, ''])),
      'src/lease.ts': '',
      'my brief.md': '',
      'dot.png': DOT,
    },
    script: { leader: () => 'Seen.' },
  });
  const tab = await open(muster.link);
  const option = (name) => tab.page.getByRole('option', { name });
  await tab.composer.pressSequentially('@');
  // A long list starts on screen, though the start page has little room above the composer.
  expect((await option('dot.png').boundingBox()).y).toBeGreaterThan(48);
  await tab.composer.pressSequentially('bri');
  await option('my brief.md').waitFor();
  await tab.composer.press('Enter');
  await tab.button('Remove my brief.md').waitFor();
  await tab.composer.pressSequentially('is the job');
  await tab.composer.press('Enter');
  await tab.reads('Seen.');
  expect(muster.model.requests[0].text).toContain('`my brief.md` is the job\n\nAttached files:\nmy brief.md');
  await tab.from('You').getByRole('link', { name: 'my brief.md' }).waitFor();

  await tab.composer.fill('@lea');
  await option('lease.ts').waitFor();
  expect(await tab.page.getByRole('listbox').getByRole('option').allInnerTexts()).toEqual([
    expect.stringContaining('Leader'),
    expect.stringContaining('lease.ts'),
  ]);
  await tab.isAccessible();

  await tab.composer.fill('Use  here');
  for (const _ of ' here') await tab.composer.press('ArrowLeft');
  await tab.composer.pressSequentially('@dot');
  await option('dot.png').click();
  await tab.composer.pressSequentially('right ');
  expect(await tab.composer.inputValue()).toBe('Use dot.png right here');
  await tab.button('Remove dot.png').waitFor();
  await tab.composer.press('Enter');
  await tab.feed.getByRole('img', { name: 'Attached image' }).waitFor();
});
