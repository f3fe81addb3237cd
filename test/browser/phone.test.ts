import { expect, test } from 'vitest';
import { call, hang } from '../support/model.ts';
import { roleFile } from '../support/muster.ts';
import { openTeam } from './open-team.ts';

const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** The controls on show that are too small for a finger. A link within a sentence is as tall as its line. */
const smallTargets = ({ page }) =>
  page.locator('button, select, summary, textarea, a, input').evaluateAll((controls) =>
    controls
      .filter((control) => control.checkVisibility() && getComputedStyle(control).display !== 'inline')
      .filter((control) => {
        const { width, height } = (
          control.matches('[type=checkbox], [type=radio]') ? control.labels[0] : control
        ).getBoundingClientRect();
        return Math.min(width, height) < 43.9;
      })
      .map((control) => control.ariaLabel ?? control.textContent),
  );

test('on a phone the recipient and Queue can be read, and every control fits a finger', async (context) => {
  const hire = call('assign', { to: 'accessibility-auditor', task: 'Audit.' });
  const { tab } = await openTeam(
    context,
    {
      roles: { 'auditor.md': roleFile('Accessibility-Auditor') },
      script: {
        leader: [
          [hire, hire, call('list_files', { pattern: '*' }), call('ask', { to: 'user', question: 'Which pages?' })],
        ],
        '*': () => hang('Auditing'),
      },
    },
    PHONE,
  );
  await tab.button('Skip').waitFor();
  expect(await smallTargets(tab)).toEqual([]);
  await tab.say('Then the docs.', 'Alt+Enter');
  await tab.button('Edit queued message').waitFor();
  await tab.field('Recipient').selectOption('Accessibility-Auditor_2');
  const number = await tab.field('Recipient').locator('..').getByText('_2', { exact: true }).boundingBox();
  const chip = await tab.field('Recipient').boundingBox();
  expect(number.x + number.width).toBeLessThan(chip.x + chip.width);
  expect((await tab.button('Queue').boundingBox()).width).toBeGreaterThan(50);
  expect(await smallTargets(tab)).toEqual([]);

  // Escape closes only the sheet that was opened from a drawer, and leaving the page closes the drawer.
  await tab.click('Show team of 3');
  await tab.click('Costs');
  await tab.page.getByRole('dialog', { name: 'Costs' }).press('Escape');
  await tab.button('Inspect Leader').waitFor();
  await tab.page.goBack();
  await tab.sees('What should the team do?');
  await tab.page.goForward();
  await tab.feed.waitFor();
  expect(await tab.button('Inspect Leader').count()).toBe(0);

  for (const [address, words] of [
    ['', 'What should the team do?'],
    ['settings/models', 'scripted'],
    ['studio', 'Generalist'],
  ]) {
    await tab.page.evaluate((address) => location.assign(`#/${address}`), address);
    await tab.page.getByRole('main').getByText(words).first().waitFor();
    expect(await smallTargets(tab)).toEqual([]);
  }
  const tabs = tab.page.getByRole('group', { name: 'Kind' });
  expect(await tabs.evaluate(({ parentElement: row }) => row.scrollWidth - row.clientWidth)).toBe(0);
});

test('on a phone long questions are read to their end when choosing one, and an error comes into view', async (context) => {
  const ask = (what) =>
    call('ask', {
      to: 'user',
      question: `Before the migration runs tonight, should I delete the old staging ${what}?`,
    });
  const { tab } = await openTeam(
    context,
    { script: { leader: [[ask('database'), ask('logs')]] } },
    { ...PHONE, expected: /status of 4/ },
  );
  await tab.sees('2 requests wait for you');
  await tab.composer.fill('Yes');
  await tab.composer.press('Enter');
  const label = tab.page.getByRole('group', { name: 'Before this is sent' }).getByText('staging logs?');
  expect(await label.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  await tab.page.evaluate(() => location.assign('#/settings/hosts'));
  await tab.field('Host').fill('bad!host');
  await tab.field('Host').evaluate((field) => field.scrollIntoView({ block: 'end' }));
  await tab.field('Host').press('Enter');
  const { y, height } = await tab.page.getByRole('alert').boundingBox();
  expect(y + height).toBeLessThanOrEqual(PHONE.viewport.height);
});
