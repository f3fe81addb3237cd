// `muster approve`: the changes that wait, for someone who has no page open.
import { existsSync } from 'node:fs';
import { printable } from '../../shared/util/printable.ts';
import { unlessFails } from '../../shared/util/unless-fails.ts';
import type { Host } from '../app/feature.ts';
import { createHost } from '../app/host.ts';
import type { Options } from '../app/options.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { openApprovedContent } from '../workspace/approved/approved-content.ts';
import { describe, summaryOf } from '../workspace/approved/review.ts';
import { nameSome, toPath } from '../workspace/files/paths.ts';
import { askLine } from './terminal/ask-line.ts';

export const hostOf = (options: Options): Host => createHost(new DataFolder(options.data), options);

/** Nothing if no change waits. */
export function waitingNotice(host: Host): string | undefined {
  const workspace = host.workspaceAt();
  const waiting = host.use(openApprovedContent).waitingIn(workspace);
  if (waiting.length === 0) return undefined;
  const names = nameSome(waiting.map((pending) => toPath(summaryOf(pending, workspace).path)));
  return printable(
    `Changes to these files wait for your approval: ${names}. See them with "muster approve", or on Muster’s page.`,
  );
}

/** For the end of a command in which the team worked. */
export function mentionWaiting(options: Options): void {
  const waiting = unlessFails(() => waitingNotice(hostOf(options)));
  if (waiting) console.error(waiting);
}

/** Asks until the answer is one of `choices`, or its start. Nothing if the person leaves. */
async function choose(choices: string[]): Promise<string | undefined> {
  const offered = choices.map((choice) => choice.replace(/./, '[$&]'));
  for (;;) {
    const typed = await askLine(`${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(offered)}? `);
    if (typed === undefined) return undefined;
    const choice = typed && choices.find((each) => each.startsWith(typed.toLowerCase()));
    if (choice) return choice;
  }
}

/** Without a terminal it only shows them. */
export async function approve(options: Options): Promise<void> {
  const host = hostOf(options);
  const [approved, workspace] = [host.use(openApprovedContent), host.workspaceAt()];
  await approved.reconsider(workspace);
  const { isTTY } = process.stdin;
  const shown = new Set<string>();
  // An answer can settle other changes too, as when a link is discarded.
  const next = () => approved.waitingIn(workspace).find(({ id }) => !shown.has(id));
  for (let pending = next(); pending; pending = next()) {
    const { id, path, change, diff, remark, canDiscard } = describe(pending, workspace, host.secrets());
    shown.add(id);
    console.log(printable([`${path} was ${change}.`, remark, diff].filter(Boolean).join('\n')));
    const choice = isTTY ? await choose(['approve', ...(canDiscard ? ['discard'] : []), 'skip']) : 'skip';
    if (!choice) throw new Error('Stopped. The remaining changes still wait.');
    if (choice === 'approve') await approved.approve(workspace, [id]);
    if (choice === 'discard') {
      const keptIn = await approved.discard(workspace, [id]);
      if (existsSync(keptIn)) console.log(printable(`A copy is in ${keptIn}.`));
    }
  }
  if (shown.size === 0) console.log('No change waits for approval.');
  else if (!isTTY) console.error('Run this on a terminal to approve or discard them.');
}
