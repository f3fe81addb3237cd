import type { Page } from 'playwright-core';

const SECONDS = 10;

/** For the steps that Playwright does not time. A page whose script never yields would hold them for ever. */
export async function promptly<Result>(page: Page, step: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, SECONDS * 1000);
  });
  const done = await Promise.race([step.then((result) => ({ result })), late]).finally(() => clearTimeout(timer));
  if (done) return done.result;
  await page.close();
  throw new Error(`The page did not respond for ${SECONDS} seconds, so it was closed.`);
}
