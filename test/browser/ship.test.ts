import { expect, test } from 'vitest';
import { PULL_REQUEST, userWithGh, withRemote } from '../features/ship/support.ts';
import { assign, gate } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { edit, read, run, sh, write } from '../workspace/checkpoints/support.ts';
import { startBrowser, UNREACHABLE } from './browser.ts';

const PRICE = `/** What the customer pays. */
export function price(net: number): number {
  return net;
}
`;

/** The reply for the first of these words that the agent has just been told. */
const replying =
  (replies) =>
  ({ last }) =>
    Object.entries(replies).find(([words]) => last.includes(words))?.[1] ?? 'Done.';

test('two branches change one repository at once, and are reviewed, committed, pushed and applied past a conflict', async (context) => {
  needs(context, 'git');
  needs(context, 'bwrap', 'sandbox-exec');
  const { open } = await startBrowser(context, { expected: UNREACHABLE });
  const { env, ghCall } = userWithGh();
  const bothAtWork = gate();
  const muster = await startMuster({
    env,
    files: { 'src/price.ts': PRICE },
    script: {
      leader: replying({
        'Add tax to prices': [write('NOTES.md', 'Prices have tax.\n'), assign('Add the tax', { wait: true })],
        'Round prices': { ...edit('src/price.ts', 'return net', 'return Math.round(net)'), until: bothAtWork },
        'cannot be applied': run(`sed -i '/^[<=>]/d; /round/d; s/net \\* 1.21/Math.round(&)/' src/price.ts`),
      }),
      Worker_1: replying({
        'The rate is 21%': edit('src/price.ts', '1.2;', '1.21;'),
        'Add the tax': { ...edit('src/price.ts', 'return net', 'return net * 1.2'), until: bothAtWork },
      }),
    },
  });
  const { workspace } = muster;
  const remote = withRemote(workspace);

  async function startOnBranch(job) {
    const tab = await open(muster.link);
    await tab.page.getByRole('switch', { name: 'Own branch' }).click();
    await tab.say(job);
    const branch = await tab.page.getByText(/^muster-(add|round)/).innerText();
    const dialog = (name) => tab.page.getByRole('dialog', { name, exact: true });
    const press = (name, button) => dialog(name).getByRole('button', { name: button, exact: true }).click();
    const review = async () => {
      await tab.click('Changes');
      await tab.click('Review and ship');
    };
    return { ...tab, branch, dialog, press, review };
  }
  const tax = await startOnBranch('Add tax to prices');
  const round = await startOnBranch('Round prices');
  expect([tax.branch, round.branch]).toEqual([expect.stringMatching(/add-tax/), expect.stringMatching(/round-prices/)]);
  bothAtWork.open();
  await round.from('Leader').getByText('Done.').waitFor();
  await tax.page.bringToFront();
  await tax.from('Leader').getByText('Done.').waitFor();
  expect(sh(workspace, 'git status -s')).toBe('');

  // A comment goes to the member who wrote the line, and outlasts a reload.
  await tax.review();
  await tax.field('Changed by').selectOption('Worker_1');
  const diff = tax.region('Diff');
  await diff.locator('ins .hljs-number').getByText('1.2').waitFor();
  expect(await tax.region('Files to review').getByRole('button').count()).toBe(1);
  await tax.click('Comment on line 3');
  await tax.page.keyboard.type('The rate is 21%.');
  await tax.isAccessible();
  await tax.page.setViewportSize({ width: 390, height: 800 });
  await tax.field('File').waitFor();
  await tax.page.setViewportSize({ width: 1440, height: 900 });
  await tax.page.reload();
  await tax.review();
  await tax.click('Next file');
  await tax.click('Side by side');
  await expect.poll(() => diff.getByRole('textbox').inputValue()).toBe('The rate is 21%.');
  const [removed, added] = [await diff.locator('del').boundingBox(), await diff.locator('ins').boundingBox()];
  expect([added.y, added.x > removed.x]).toEqual([removed.y, true]);
  await tax.click('Send 1 comment');
  await tax.press('Send comments', 'Send');
  await diff.locator('ins').getByText('1.21').waitFor();
  const told = muster.model.requestsOf('Worker_1').find(({ last }) => last.includes('The rate is 21%.')).last;
  expect(told).toMatch(/src\/price\.ts, line 3:\n> return net \* 1\.2;/);

  await tax.click('Previous file');
  await tax.click('Revert file');
  await tax.press('Revert this file?', 'Revert');
  await tax.sees('1 file to commit');
  await tax.click('Commit');
  expect(await tax.field('Commit message').inputValue()).toBe('Add tax to prices');
  await tax.isAccessible();
  // A failed refresh, as during a restart, keeps what was typed.
  await tax.field('Commit message').fill('Add the tax');
  await tax.page.route('**/shipping', (route) => route.abort('connectionrefused'), { times: 1 });
  await tax.page.waitForEvent('requestfailed');
  await tax.page.waitForResponse('**/shipping');
  await tax.press('Commit', 'Commit');
  await tax.sees('1 commit to push');
  await tax.click('Push');
  await tax.press('Push', 'Push');
  await tax.sees('Pushed to origin');
  expect(sh(remote, `git log --format=%s --name-only main..${tax.branch}`)).toBe('Add the tax\n\nsrc/price.ts\n');
  await tax.click('Pull request');
  await tax.click('Push and open');
  expect(await tax.page.getByRole('link', { name: 'Pull request #7' }).getAttribute('href')).toBe(PULL_REQUEST);
  expect(ghCall()).toContain(`--head=${tax.branch}\n--title=Add tax to prices\n`);

  // The other branch reaches the user's folder first, with a change to the same line.
  await round.review();
  await round.click('Apply');
  await round.press('Apply to your folder', 'Apply');
  await round.dialog('Applied').waitFor();
  const rounded = PRICE.replace('return net', 'return Math.round(net)');
  expect(read(workspace, 'src/price.ts')).toBe(rounded);

  await tax.click('Apply');
  await tax.press('Apply to your folder', 'Apply');
  await tax.dialog('Nothing was applied').getByText('src/price.ts has other changes').waitFor();
  await tax.click('Hand to the team');
  await diff.locator('ins').getByText('Math.round(net * 1.21)').waitFor();
  expect(read(workspace, 'src/price.ts')).toBe(rounded);
  await tax.click('Apply');
  await tax.press('Apply to your folder', 'Apply');
  await tax.dialog('Applied').waitFor();
  expect(read(workspace, 'src/price.ts')).toBe(PRICE.replace('return net', 'return Math.round(net * 1.21)'));
  expect(sh(workspace, 'git status -sb')).toBe('## main...origin/main\n M src/price.ts\n');
});
