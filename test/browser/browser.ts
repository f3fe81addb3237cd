import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { needs } from '../support/programs.ts';

const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

// With no GPU, a spinner that turns costs much of a core.
const PROFILE = { viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' };

/** What Chromium itself logs while a server is down. */
export const UNREACHABLE = /net::ERR_(CONNECTION_|EMPTY_RESPONSE|SOCKET_NOT)|WebSocket connection to .* failed/;

/** One Chromium serves all of a worker's tests, and ends with the worker. */
let launched;

/** A new Chromium profile. Any console error in its tabs fails the test, unless it matches `expected`. */
export async function startBrowser(context, { expected, ...options } = {}) {
  // The headless shell opens a profile for a fraction of what the full browser needs.
  const executablePath = needs(context, 'chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome');
  launched ??= chromium.launch({ executablePath, args: FLAGS });
  const browser = await launched;
  const profile = await browser.newContext({ ...PROFILE, ...options });
  profile.setDefaultTimeout(30_000);
  const errors = [];
  profile.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  profile.on('weberror', (error) => errors.push(error.error().stack));
  onTestFinished(async () => {
    await profile.close();
    expect(errors.filter((error) => !expected?.test(error))).toEqual([]);
  });

  async function open(url) {
    const page = await profile.newPage();
    // Tabs close before their server does, which they would report.
    onTestFinished(() => page.close());
    await page.goto(url);
    return tab(page);
  }
  return { profile, open };
}

function tab(page) {
  const feed = page.getByRole('region', { name: 'Feed' });
  const composer = page.getByRole('textbox', { name: 'Message', exact: true });
  const button = (name) => page.getByRole('button', { name, exact: true });
  return {
    page,
    feed,
    composer,
    button,
    // A tab in the background draws one frame a second.
    click: (name) => page.bringToFront().then(() => button(name).click()),
    /** Opens the chip with this label, and picks one of its choices. */
    async choose(label, choice) {
      await page.getByRole('button', { name: `${label}: ` }).click();
      await page.getByRole('dialog', { name: label }).getByRole('button', { name: choice }).first().click();
    },
    field: (label) => page.getByLabel(label, { exact: true }),
    region: (name) => page.getByRole('region', { name, exact: true }),
    needsYou: page.getByRole('region', { name: 'Needs you' }),
    agent: (name) => page.getByRole('listitem', { name, exact: true }),
    from: (name) => feed.getByRole('article', { name: `From ${name}`, exact: true }),
    sees: (text) => page.getByText(text).first().waitFor(),
    /** Waits for these words in the feed. */
    reads: (text) => feed.getByText(text).first().waitFor(),
    /** How often the feed has these words. */
    count: async (text) => (await feed.innerText()).split(text).length - 1,

    /** Fails on any serious or critical axe-core finding in the page as it stands. */
    async isAccessible() {
      if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
      const { violations } = await page.evaluate(async () => {
        // A colour in mid-transition has the contrast of neither end.
        for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
        return window.axe.run({ resultTypes: ['violations'] });
      });
      const findings = violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
      expect(findings).toEqual([]);
    },

    /** Types a message, and waits until the server has it. */
    async say(text, key = 'Enter') {
      await composer.fill(text);
      await composer.press(key);
      await feed.waitFor();
      await expect.poll(() => composer.inputValue()).toBe('');
    },
  };
}

export const linkTo = (muster, conversation) => `${muster.url}/#/c/${conversation}`;
