import type { Page } from 'playwright-core';
import { type Countdown, countDown } from '../../../../shared/util/clock.ts';

const SECONDS = 10;

/** For the steps that Playwright does not time. A page whose script never yields would hold them for ever. */
export async function withTimeLimit<Result>(page: Page, step: Promise<Result>): Promise<Result> {
  let timer: Countdown | undefined;
  const late = new Promise<void>((resolve) => {
    timer = countDown(SECONDS * 1000, resolve);
  });
  const done = await Promise.race([step.then((result) => ({ result })), late]).finally(() => timer?.cancel());
  if (done) return done.result;
  await page.close();
  throw new Error(`The page did not respond for ${SECONDS} seconds, so it was closed.`);
}
