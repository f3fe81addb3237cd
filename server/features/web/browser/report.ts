// What the agent is told of its page.
import type { Page } from 'playwright-core';
import { messageOf } from '../../../../shared/util/text.ts';
import type { ToolResult } from '../../../team/tool.ts';
import type { Grant } from '../grants.ts';
import type { Session } from './session.ts';
import { withTimeLimit } from './time-limit.ts';

const BLOCKED_SHOWN = 10;

export async function describePage(session: Session, page: Page, signal: AbortSignal): Promise<string> {
  // A page that is still loading after that is shown as far as it has come.
  await page.waitForLoadState('domcontentloaded', { signal, timeout: 10_000 }).catch(() => {});
  const title = await withTimeLimit(
    page,
    page.title().catch(() => ''),
  );
  const tree = (await page.ariaSnapshot({ mode: 'ai', signal })).replaceAll(' [cursor=pointer]', '');
  const { failures } = session.firewall;
  const blocked = [...failures.keys()]
    .reverse()
    .slice(0, BLOCKED_SHOWN)
    .map((host) => `Not loaded from ${host}: ${messageOf(failures.get(host))}`);
  const lines = [
    `${title} (${page.url()})`.trim(),
    ...session.notes.splice(0),
    ...blocked,
    session.unseen > 0 ? `New console errors: ${session.unseen}. The console action lists them.` : '',
    tree === session.shown ? 'The page has not changed.' : tree || 'The page is empty.',
  ];
  failures.clear();
  Object.assign(session, { shown: tree, unseen: 0 });
  return lines.filter(Boolean).join('\n');
}

export function describeErrors(session: Session): string {
  session.unseen = 0;
  return session.errors.join('\n') || 'No console errors.';
}

export async function screenshot(session: Session, page: Page, grant: Grant, signal: AbortSignal): Promise<ToolResult> {
  // A secret cannot be taken out of a picture afterwards, so whatever may show one is painted over.
  const frames = session.firewall.reach() === 'granted' ? page.frames() : [];
  const mask = frames.flatMap((frame) => [
    frame.locator('input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea'),
    ...grant.patterns.map(({ source }) => frame.getByText(new RegExp(source, 'i'))),
  ]);
  const jpeg = await page.screenshot({ type: 'jpeg', quality: 60, mask, signal });
  return {
    text: `A screenshot of ${page.url()}`,
    images: [{ mediaType: 'image/jpeg', data: jpeg.toString('base64') }],
  };
}
