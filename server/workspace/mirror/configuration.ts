// The copy has the user's configuration and hooks, and commands may change them there. Of all that, only a new branch's
// upstream and a moved submodule's place ever go out.
import { relative, resolve } from 'node:path';
import { isInside, nameOf, nameSome, type Path, toPath } from '../files/paths.ts';
import { formatSettings, parseSettings, type Settings } from '../git/settings.ts';
import { sparsePatternOf } from './outside.ts';
import type { Pair } from './pair.ts';
import type { Side } from './side.ts';

/** The sandbox ends whatever git leaves running in the background, and has no key to sign with. */
const FOR_COMMANDS = {
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'core.fsmonitor': 'false',
  'core.splitindex': 'false',
  'commit.gpgsign': 'false',
  'tag.gpgsign': 'false',
};
const SPARSE = {
  'core.sparsecheckout': 'true',
  'core.sparsecheckoutcone': 'false',
  'sparse.expectfilesoutsideofpatterns': 'true',
};

export const readSettings = (side: Side): Promise<Settings> => parseSettings(side.text('config'));
export const writeSettings = (side: Side, settings: Settings): Promise<void> =>
  side.write('config', formatSettings(settings));

const isSame = (a: Settings, b: Settings, key: string): boolean => a.get(key)?.join('\0') === b.get(key)?.join('\0');

/** Makes the copy's configuration anew from the user's, and keeps what commands have set or unset since the last time. */
async function bringSettingsIn(pair: Pair): Promise<void> {
  const { real, copy, seen } = pair;
  const isSparse = pair.worktrees.some((worktree) => sparsePatternOf(pair, worktree));
  const settings = await readSettings(real);
  // The copy keeps its refs in files, whatever the user's repository does.
  settings.delete('extensions.refstorage');
  for (const [key, value] of Object.entries({ ...FOR_COMMANDS, ...(isSparse && SPARSE) })) settings.set(key, [value]);

  const [last, fresh] = [new Map(seen.settings), [...settings]];
  const now = copy.stat('config') ? await readSettings(copy).catch(() => last) : last;
  for (const key of new Set([...last.keys(), ...now.keys()]))
    if (!isSame(now, last, key) && isSame(settings, last, key)) settings.set(key, now.get(key) ?? []);
  await writeSettings(copy, settings);
  seen.settings = fresh;
}

/** The files that only ever go in. `git worktree prune` leaves the user's other worktrees alone, as they are locked. */
export function inboundFilesOf({ real, worktrees }: Pair): Path[] {
  const inUse = new Set(worktrees.map((worktree) => worktree.real.path.slice(real.path.length)));
  const ofWorktrees = ['', ...real.list('worktrees/')].flatMap((folder) => [
    ...real
      .list(folder)
      .filter((name) => /(^|\/)(gitdir|commondir|config\.worktree|FETCH_HEAD|sharedindex\.\w+)$/.test(name)),
    ...real.list(`${folder}info/`),
    ...(inUse.has(folder) ? [] : [`${folder}HEAD`]),
  ]);
  const isLinked = real.stat('hooks')?.isSymbolicLink();
  const hooks = isLinked ? ['hooks'] : real.listAll('hooks/').filter((name) => !name.endsWith('.sample'));
  return [...hooks, ...ofWorktrees, 'shallow'].filter((name) => !name.endsWith('/') && real.stat(name));
}

export async function bringConfigurationIn(pair: Pair): Promise<void> {
  const { real, copy, seen } = pair;
  const earlier = Object.keys(seen.files).flatMap((key) => /^in (.*)/s.exec(key)?.[1] ?? []);
  for (const name of new Set([...earlier, ...inboundFilesOf(pair), 'config'])) {
    const stamp = real.stamp(name);
    if (stamp === seen.files[`in ${name}`]?.real) continue;
    const entry = real.read(name);
    // A link to the user's hooks takes the place of the copy's folder.
    if (name === 'hooks') await copy.remove(name);
    if (name === 'config') await bringSettingsIn(pair);
    else await (entry ? copy.write(name, entry) : copy.remove(name));
    if (/^worktrees\/[^/]+\/gitdir$/.test(name)) {
      const folder = name.slice(0, -'gitdir'.length);
      await (entry ? copy.write(`${folder}locked`, 'It is outside the sandbox.') : copy.remove(folder));
    }
    if (entry) seen.files[`in ${name}`] = { real: stamp, copy: '' };
    else delete seen.files[`in ${name}`];
  }
  for (const worktree of pair.worktrees) {
    const pattern = sparsePatternOf(pair, worktree);
    if (pattern && worktree.copy.text('info/sparse-checkout') !== pattern)
      await worktree.copy.write('info/sparse-checkout', pattern);
  }
}

/** Git's own commands write these, and nobody expects to see them on the user's side. */
const ROUTINE = /^(branch|submodule|lfs)\.|^core\.(worktree|repositoryformatversion)$/;

/** Where the team's settings say that a submodule's files are, if that is a place in the workspace. */
export function submoduleTreeIn({ real, workspace }: Pair, teams: Settings): Path | undefined {
  const tree = resolve(real.folder, nameOf(teams.get('core.worktree')?.at(-1) ?? ''));
  const isAllowed = real.path && isInside(workspace, tree) && !/\/\.git(\/|$)/i.test(tree);
  return isAllowed ? toPath(relative(real.folder, tree)) : undefined;
}

/** Only a submodule's new place, and the upstream of a branch that has none yet, if the user has that remote. */
export async function carrySettingsOut(pair: Pair): Promise<void> {
  const { real, copy, seen, note } = pair;
  const stamp = copy.stamp('config');
  if (stamp === seen.files.config?.copy) return;
  const [users, teams] = [new Map(seen.settings), await readSettings(copy)];
  let awaitsBranch = false;
  for (const [key, [merge = '']] of teams) {
    const branch = /^branch\.(.+)\.merge$/.exec(key)?.[1];
    const [remote = ''] = teams.get(`branch.${branch}.remote`) ?? [];
    const isNew = branch && !users.has(key) && !users.has(`branch.${branch}.remote`);
    if (!isNew || !/^refs\/heads\/[^ \n]+$/.test(merge) || (remote !== '.' && !users.has(`remote.${remote}.url`)))
      continue;
    // A running command may have made the branch since this sync read the refs.
    if (!seen.refs[`refs/heads/${branch}`]) {
      awaitsBranch = true;
      continue;
    }
    await real.git(['config', nameOf(`branch.${branch}.remote`), nameOf(remote)]);
    await real.git(['config', nameOf(key), nameOf(merge)]);
  }
  const tree = submoduleTreeIn(pair, teams);
  if (tree && !isSame(teams, users, 'core.worktree')) await real.git(['config', 'core.worktree', nameOf(tree)]);
  const own = [...teams.keys()].filter((key) => !ROUTINE.test(key) && !isSame(teams, users, key));
  const untold = own.filter((key) => !seen.told.includes(key));
  if (untold.length > 0 && !real.path)
    note(`${nameSome(untold)}: set for this sandbox only. To set it for the user too, use escalate.`);
  seen.told = own;
  if (!awaitsBranch) seen.files.config = { real: '', copy: stamp };
}
