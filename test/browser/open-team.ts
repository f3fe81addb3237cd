import { startTeam } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

/** A team that has been told `Go`, and the owner's tab on it. `browser` holds the options of `startBrowser`. */
export async function openTeam(context, options, browser) {
  const { open } = await startBrowser(context, browser);
  const { muster, team } = await startTeam(options);
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.feed.waitFor();
  return { muster, team, tab, open };
}
