// Sets up the package managers in a conversation's own home folder, with the user's mirrors and what they have downloaded.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInside, pathsIn } from '../../files/paths.ts';
import { folderOf } from './version-managers.ts';

/** Where a sandbox with mounts shows the user's downloads. Their usual places must stay writable. */
const DOWNLOADS = '/run/muster-downloads';
const COREPACK = '.cache/node/corepack';

/** A folder of the host, and where commands find it. */
interface SharedFolder {
  path: string;
  source: string;
  access: 'read' | 'write';
}

/** The mirror of the same name keeps a mirror of `*` from taking the place of the user's repository. */
function mavenSettings(mirrors = '', repository?: string): string {
  if (!repository) return `<settings><mirrors>${mirrors}</mirrors></settings>\n`;
  const place = `<id>downloaded</id><url>${pathToFileURL(repository).href.replaceAll('&', '&amp;')}</url>`;
  const policies = ['releases', 'snapshots'].map(
    (kind) => `<${kind}><checksumPolicy>ignore</checksumPolicy></${kind}>`,
  );
  const source = place + policies.join('');
  return `<settings>
<mirrors><mirror>${place}<mirrorOf>downloaded</mirrorOf></mirror>${mirrors}</mirrors>
<profiles><profile><id>downloaded</id>
<repositories><repository>${source}</repository></repositories>
<pluginRepositories><pluginRepository>${source}</pluginRepository></pluginRepositories>
</profile></profiles>
<activeProfiles><activeProfile>downloaded</activeProfile></activeProfiles>
</settings>\n`;
}

/**
 * `settings` are those from `usersToolSettings`. `store` is a private folder for pnpm's packages. Without `hasMounts`,
 * nothing can be shown in another place than its own.
 */
export function setUpPackageManagers(settings: Map<string, string>, store: string, hasMounts: boolean) {
  // npm gets its settings through a variable, which also works where the home folder is the workspace.
  const files = new Map([...settings].filter(([name]) => name !== '.npmrc'));
  const shared: SharedFolder[] = [];
  const environment: Record<string, string> = {
    // uv warns whenever it cannot make a hard link from one mount to another.
    UV_LINK_MODE: 'copy',
    // In each new home folder, these would advise an upgrade that no command can make.
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };

  function share(source: string, shownAt: string): string | undefined {
    if (!existsSync(source)) return undefined;
    const path = hasMounts ? shownAt : source;
    shared.push({ path, source, access: 'read' });
    return path;
  }

  const artifacts = share(join(homedir(), '.m2/repository'), join(DOWNLOADS, 'maven'));
  if (artifacts || files.has('.m2/settings.xml'))
    files.set('.m2/settings.xml', mavenSettings(files.get('.m2/settings.xml'), artifacts));

  const moduleCache = process.env.GOMODCACHE || join(folderOf('GOPATH', 'go'), 'pkg/mod');
  const modules = share(join(moduleCache, 'cache/download'), join(DOWNLOADS, 'go'));
  if (modules) {
    const chosen = process.env.GOPROXY || /^GOPROXY=(.+)/m.exec(files.get('.config/go/env') ?? '')?.[1];
    // It comes after the first proxy, because `@latest` would otherwise mean the latest that the user has.
    const afterFirst = (first: string) => (first.includes('//') ? `${first}|${pathToFileURL(modules)}` : first);
    const proxies = (chosen ?? 'https://proxy.golang.org,direct').replace(/^[^,|]+/, afterFirst);
    if (!proxies.includes('@')) environment.GOPROXY = proxies;
  }

  const corepack = folderOf('COREPACK_HOME', COREPACK);
  for (const version of pathsIn(join(corepack, 'v1')).flatMap((manager) => pathsIn(manager)))
    if (hasMounts) share(version, join(homedir(), COREPACK, version.slice(corepack.length)));
  const defaults = join(corepack, 'lastKnownGood.json');
  if (existsSync(defaults)) files.set(`${COREPACK}/lastKnownGood.json`, readFileSync(defaults, 'utf8'));

  if (hasMounts) {
    // Left alone, pnpm puts its store in the workspace. It also refuses a `node_modules` that came from another path.
    const usersStore = join(folderOf('PNPM_HOME', '.local/share/pnpm'), 'store');
    if (existsSync(usersStore)) shared.push({ path: usersStore, source: store, access: 'write' });
    const isWritable = existsSync(usersStore) || isInside(homedir(), usersStore);
    environment.pnpm_config_store_dir = isWritable ? usersStore : join(homedir(), '.cache/pnpm-store');
    files.set('.config/pnpm/rc', `store-dir=${environment.pnpm_config_store_dir}\n`);
    // The user's is read-only, and pnpm installs there the version that a project asks for.
    if (process.env.PNPM_HOME) environment.PNPM_HOME = join(homedir(), '.cache/pnpm-home');
  }
  return { files, shared, environment };
}
