import { expect, test } from 'vitest';
import { linkTo, startBrowser } from '../test/browser/browser.ts';
import { times } from '../test/support/model.ts';
import { COMMIT, run, sh, startDoing } from '../test/workspace/checkpoints/support.ts';
import { mediansOf, report } from './support/measure.ts';

const code = (lines, name) =>
  times(lines, (line) => `export const ${name}_${line} = old(${line}, 'text'); // A note\n`).join('');

const CASES = {
  '500 files': {
    files: Object.fromEntries(times(500, (file) => [`src/part${file % 20}/file${file}.ts`, code(100, `file${file}`)])),
    change: `sed -i '0~10 s/old/fresh/' src/*/*.ts`,
  },
  '20,000 lines': { files: { 'src/long.ts': code(10_000, 'long') }, change: `sed -i 's/old/fresh/' src/long.ts` },
};

/** Runs in the page: from the click on Changes, through the click on the review, to the frame that shows a changed line. */
async function timeOpening() {
  const until = async (find) => {
    while (!find()) await new Promise(requestAnimationFrame);
    return find();
  };
  const button = (words) => [...document.querySelectorAll('button')].find((each) => each.textContent.includes(words));
  const began = performance.now();
  button('Changes').click();
  const review = await until(() => button('Review and ship'));
  const listed = performance.now();
  review.click();
  await until(() => document.querySelector('dialog :is(del, ins)')?.checkVisibility({ visibilityProperty: true }));
  return { list: listed - began, diff: performance.now() - listed, both: performance.now() - began };
}

test.for(Object.keys(CASES))('opening a review of %s', async (name, context) => {
  const { files, change } = CASES[name];
  const { open } = await startBrowser(context);
  const { muster, team, workspace } = await startDoing({ it: run(change) }, { files });
  sh(workspace, `git init -q; ${COMMIT}`);
  await team.say('Please it');
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.reads('Done.');

  const timings = [];
  for (let turn = 0; turn <= 9; turn++) {
    timings.push(await tab.page.evaluate(timeOpening));
    await tab.sees('to commit');
    await tab.click('Close');
    await tab.click('Tasks');
    await tab.button('Review and ship').waitFor({ state: 'detached' });
  }
  const [first, ...later] = timings;
  const usual = mediansOf(later);
  report(`Opening a review of ${name}`, [
    { opening: 'first', 'list ms': first.list, 'diff ms': first.diff, 'both ms': first.both },
    { opening: 'median of 9 more', 'list ms': usual.list, 'diff ms': usual.diff, 'both ms': usual.both },
  ]);
  expect(usual.both).toBeLessThan(300);
});
