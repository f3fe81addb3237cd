// Playwright can only accept every bad certificate or none, so Chromium is told to ask about each.
import type { Browser } from 'playwright-core';
import { endpointOf, targetOf } from '../endpoints.ts';
import type { Firewall } from './firewall.ts';

export class UntrustedCertificate extends Error {}

/** Chromium does not say which profile asks, so all that have connected to the host must agree. */
export async function judgeCertificates(browser: Browser, firewalls: ReadonlySet<Firewall>): Promise<void> {
  const devtools = await browser.newBrowserCDPSession();
  devtools.on('Security.certificateError', ({ eventId, requestURL, errorType }) => {
    const target = targetOf(endpointOf(new URL(requestURL.replace(/^wss:/, 'https:'))));
    const concerned = [...firewalls].filter(({ maySelfSign }) => maySelfSign.has(target));
    const accepted = concerned.length > 0 && concerned.every(({ maySelfSign }) => maySelfSign.get(target));
    const failure = new UntrustedCertificate(`its certificate is not trusted (${errorType})`);
    if (!accepted) for (const { failures } of concerned) failures.set(target, failure);
    const action = accepted ? 'continue' : 'cancel';
    devtools.send('Security.handleCertificateError', { eventId, action }).catch(() => {});
  });
  await devtools.send('Security.enable');
  await devtools.send('Security.setOverrideCertificateErrors', { override: true });
}
