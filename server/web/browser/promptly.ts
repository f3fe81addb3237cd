import type { Page } from 'playwright-core';

const SECONDS = 15;

/** For the steps that Playwright does not time. A page whose script never yields would hold them for ever. */
export function promptly<Result>(page: Page, step: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new Error(`The page did not respond for ${SECONDS} seconds, so it was closed.`));
      page.close().catch(() => {});
    }, SECONDS * 1000);
    step.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
