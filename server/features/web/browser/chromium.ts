// The one Chromium that all agents share. It starts with the first profile, and ends with the last.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { headline, messageOf } from '../../../../shared/util/text.ts';
import { pathFolders } from '../../../platform/processes/programs.ts';
import { judgeCertificates } from './certificates.ts';
import type { Firewall } from './firewall.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const MAC_APPS = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
/** All that it gets of the server's environment. */
const VARIABLES = ['PATH', 'HOME', 'TMPDIR', 'LANG', 'TZ', 'LD_LIBRARY_PATH', 'XDG_RUNTIME_DIR'];

/** These leave a profile's proxy as the only way out. */
const FLAGS = [
  // Chromium's own traffic goes to a proxy that does not exist, and it can resolve no name.
  '--proxy-server=socks5://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // Autofill would report each form through the profile's proxy. Chromium refuses port 1 before it connects.
  '--autofill-server-url=https://nowhere.invalid:1/',
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-gpu',
];

export function findChromium(): string {
  const chosen = process.env.MUSTER_BROWSER;
  const onPath = (name: string): string[] => pathFolders().map((folder) => join(folder, name));
  const apps = MAC_APPS.flatMap((app) =>
    ['/', homedir()].map((root) => join(root, `Applications/${app}.app/Contents/MacOS/${app}`)),
  );
  const candidates = chosen ? (isAbsolute(chosen) ? [chosen] : onPath(chosen)) : [...PROGRAMS.flatMap(onPath), ...apps];
  const found = candidates.find(existsSync);
  if (found) return found;
  const cause = chosen ? `MUSTER_BROWSER names ${chosen}, which does not exist` : 'Chromium is not installed';
  throw new Error(
    `There is no browser: ${cause}. Tell the user to install Chromium or Chrome, or to set MUSTER_BROWSER to its path.`,
  );
}

/** Those of the open profiles. */
const firewalls = new Set<Firewall>();

async function launch(): Promise<Browser> {
  const executablePath = findChromium();
  const { chromium } = await import('playwright-core');
  const browser = await chromium
    .launch({
      executablePath,
      args: FLAGS,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => VARIABLES.includes(name))),
      // Chromium refuses to sandbox itself as root.
      chromiumSandbox: process.getuid?.() !== 0,
      // Signals are the server's to handle. Chromium ends when its pipe closes, however the server ends.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: unknown) => {
      throw new Error(`${executablePath} did not start. Tell the user. ${headline(messageOf(error), 600)}`);
    });
  // If this fails, Chromium refuses every bad certificate, as it does by itself.
  await judgeCertificates(browser, firewalls).catch(() => {});
  return browser;
}

let shared: { browser: Promise<Browser>; users: number } | undefined;

/** Cookies, storage and pages of its own, with all their traffic sent through `firewall`. */
export async function openProfile(firewall: Firewall): Promise<{ profile: BrowserContext; close(): Promise<void> }> {
  shared ??= { browser: launch(), users: 0 };
  const mine = shared;
  const retire = (): void => {
    if (shared === mine) shared = undefined;
  };
  async function leave(profile?: BrowserContext): Promise<void> {
    firewalls.delete(firewall);
    if (--mine.users > 0) return profile?.close();
    retire();
    await (await mine.browser).close();
  }
  firewalls.add(firewall);
  if (mine.users++ === 0) mine.browser.then((browser) => browser.on('disconnected', retire), retire);
  try {
    const profile = await (await mine.browser).newContext({
      proxy: { server: `socks5://127.0.0.1:${firewall.port}`, bypass: '<-loopback>' },
      viewport: { width: 1280, height: 800 },
      acceptDownloads: false,
    });
    return { profile, close: () => leave(profile) };
  } catch (error) {
    await leave();
    throw error;
  }
}
