// The user's settings for package managers, cut down to where packages come from. Logins stay behind.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';

interface SettingsFile {
  /** In the home folder. */
  name: string;
  /** The public registry that its addresses stand in for. */
  registry?: string;
  /** The part of its text that a command gets. */
  keep(text: string): string;
}

const ADDRESS = /https?:\/\/[^\s"',|<]+/g;

/** For INI and TOML: the settings whose whole name, as `section.key`, matches. A value may go on in indented lines. */
const settingsNamed = (names: RegExp) => (text: string) => {
  let [header, section] = ['', ''];
  let kept = '';
  for (const entry of text.replaceAll('\r', '').split(/\n(?![ \t]+[^\s=]+$|[ \t]+["'{]|\])/m)) {
    const opened = /^\s*\[+(.*?)\]/.exec(entry)?.[1];
    if (opened) [header, section] = [`${entry}\n`, `${opened}.`];
    else if (names.test(section + (/^\s*([^\s=]+)\s*=/.exec(entry)?.[1] ?? ''))) {
      kept += `${header}${entry}\n`;
      header = '';
    }
  }
  return kept;
};

const PIP = settingsNamed(/^\w+\.((extra-)?index[-_]url|trusted[-_]host)$/);
const FILES: SettingsFile[] = [
  { name: '.npmrc', registry: 'registry.npmjs.org', keep: settingsNamed(/^(@[\w.-]+:)?registry$/) },
  { name: '.config/pip/pip.conf', registry: 'pypi.org', keep: PIP },
  { name: '.pip/pip.conf', registry: 'pypi.org', keep: PIP },
  {
    name: '.config/uv/uv.toml',
    registry: 'pypi.org',
    keep: settingsNamed(/^((pip\.)?(extra-)?index-url|index\.(name|url|default|explicit))$/),
  },
  {
    name: '.cargo/config.toml',
    registry: 'index.crates.io',
    keep: settingsNamed(/^(source\..+\.(registry|replace-with)|registries\..+\.index)$/),
  },
  {
    name: '.config/go/env',
    registry: 'proxy.golang.org',
    keep: settingsNamed(/^GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|TOOLCHAIN)$/),
  },
  {
    name: '.m2/settings.xml',
    registry: 'repo.maven.apache.org',
    keep: (text) => (text.replace(/<!--.*?-->/gs, '').match(/<mirror>.*?<\/mirror>/gs) ?? []).join('\n'),
  },
  // Without the versions that the user chose, mise's shims do not run.
  { name: '.config/mise/config.toml', keep: settingsNamed(/^tools\../) },
];

const withoutLogin = (address: string): string => address.replace(/\/\/[^/]*@/, '//').replace(/\?.*/, '');

/** By their names in the home folder. */
export function usersToolSettings(): Map<string, string> {
  const kept = FILES.map(({ name, keep }): [string, string] => {
    const text = unlessFails(() => readFileSync(join(homedir(), name), 'utf8')) ?? '';
    return [name, keep(text).replace(ADDRESS, withoutLogin)];
  });
  return new Map(kept.filter(([, text]) => text));
}

/** `hosts`, and the user's mirrors of the registries among them. */
export function withMirrors(hosts: readonly string[], settings: Map<string, string>): string[] {
  const ofListed = FILES.filter(({ registry }) => registry && hosts.includes(registry));
  const addresses = ofListed.flatMap(({ name }) => settings.get(name)?.match(ADDRESS) ?? []);
  const mirrors = addresses.flatMap((address) => URL.parse(address)?.host ?? []);
  return [...hosts, ...mirrors.filter((host) => !host.includes('*'))];
}
