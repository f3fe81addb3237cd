// One agent's browser: a profile, its firewall, and what its pages have done.
import { setTimeout as delay } from 'node:timers/promises';
import type { Frame, Page, Request } from 'playwright-core';
import { timeoutSignal } from '../../../../shared/util/clock.ts';
import { clip } from '../../../../shared/util/text.ts';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import type { Scope } from '../../../team/tool.ts';
import { endpointOf, targetOf } from '../endpoints.ts';
import type { WebPolicy } from '../policy.ts';
import { UntrustedCertificate } from './certificates.ts';
import { openProfile } from './chromium.ts';
import { createFirewall, type Firewall } from './firewall.ts';

export interface Session {
  firewall: Firewall;
  /** The newest tab, if any is left. */
  page(): Page | undefined;
  /** The latest console errors. `unseen` counts those that the agent has not been told of. */
  errors: string[];
  unseen: number;
  /** Dialogs and downloads since the agent was last told. */
  notes: string[];
  /** The URL of the navigation that the firewall stopped. */
  failed?: string;
  /** The tree that the agent last saw. */
  shown?: string;
  /** Waits until what an action set off has loaded, for a few seconds at most. */
  settle(): Promise<void>;
  close(): Promise<void>;
}

const MAX_TABS = 5;
const MAX_LINES = 50;
const QUIET_MS = 100;
const SETTLE_MS = 3000;

/** The first request of a pop-up has no frame yet. */
const frameOf = (request: Request): Frame | undefined => unlessFails(() => request.frame());

const opensTab = (request: Request): boolean => request.isNavigationRequest() && !frameOf(request)?.parentFrame();

export async function startSession(scope: Scope, policy: WebPolicy): Promise<Session> {
  const firewall = await createFirewall(scope, policy);
  const { profile, close } = await openProfile(firewall).catch((error: unknown) => {
    firewall.close();
    throw error;
  });
  const loading = new Set<Request>();
  let errorPage: Promise<unknown> | undefined;
  const session: Session = {
    firewall,
    page: () => profile.pages().at(-1),
    errors: [],
    unseen: 0,
    notes: [],
    async settle() {
      const late = timeoutSignal(SETTLE_MS);
      do await delay(QUIET_MS);
      while (loading.size > 0 && !late.aborted);
      // A request that stays open must not hold up every later action.
      loading.clear();
      await errorPage;
    },
    async close() {
      firewall.close();
      await close().catch(() => {});
    },
  };
  // Secrets are hidden before the cut, which could leave half of one.
  function keep(lines: string[], line: string): void {
    if (lines.push(clip(policy.grantOf(scope).hide(line), 1000)) > MAX_LINES) lines.shift();
  }
  function onError(text: string): void {
    keep(session.errors, text);
    session.unseen++;
  }

  profile.setDefaultTimeout(10_000);
  profile.setDefaultNavigationTimeout(30_000);
  profile.on('request', (request) => {
    if (request.resourceType() !== 'eventsource') loading.add(request);
    if (opensTab(request)) session.failed = undefined;
  });
  profile.on('requestfinished', (request) => loading.delete(request));
  profile.on('requestfailed', (request) => {
    loading.delete(request);
    if (!opensTab(request)) return;
    const failure = firewall.failures.get(targetOf(endpointOf(new URL(request.url()))));
    // Chromium gives such a navigation up, and shows no error page.
    if (failure instanceof UntrustedCertificate) session.failed = request.url();
    if (!request.failure()?.errorText.includes('SOCKS')) return;
    session.failed = request.url();
    // The tab cannot be reloaded until its error page has arrived.
    const frame = frameOf(request);
    const arrival = frame?.page().waitForEvent('framenavigated', (moved) => moved === frame);
    errorPage = (arrival ?? profile.waitForEvent('page')).catch(() => {});
  });
  profile.on('console', (message) => {
    const { url, lineNumber } = message.location();
    if (message.type() !== 'error' || url.endsWith('/favicon.ico')) return;
    onError(url ? `${message.text()} (${url}${lineNumber ? `:${lineNumber + 1}` : ''})` : message.text());
  });
  profile.on('weberror', (thrown) => onError(`Uncaught ${thrown.error().stack || thrown.error().message}`));
  profile.on('dialog', (dialog) => {
    keep(session.notes, `A dialog (${dialog.type()}) was accepted: ${dialog.message()}`);
    dialog.accept().catch(() => {});
  });
  profile.on('page', (page) => {
    page.on('download', (file) => keep(session.notes, `The download of ${file.suggestedFilename()} was refused.`));
    page.on('crash', () => page.close().catch(() => {}));
    for (const old of profile.pages().slice(0, -MAX_TABS)) old.close().catch(() => {});
  });
  await profile.newPage().catch(async (error: unknown) => {
    await session.close();
    throw error;
  });
  return session;
}
