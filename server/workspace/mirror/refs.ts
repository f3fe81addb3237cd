// Carries branches, tags and HEAD both ways. Where both sides have moved a ref, the user's side wins. No commit is
// lost either way: one that would be left on no ref gets a ref of its own.
import { nameOf, nameSome } from '../files/paths.ts';
import { isObjectId, type Pair, type Plan, rememberAsTeams } from './pair.ts';
import { branchIn, headOf, type Refs, readRefs, type Update, updateRefs } from './ref-store.ts';

const KEPT = 'refs/muster/kept/';
/** The first would change what the user's history looks like, and the second holds what the team took from it. */
const NEVER_CHANGED = /^refs\/(replace|muster\/kept)\//;

const idsAmong = (values: Iterable<string | undefined>): string[] =>
  [...new Set(values)].filter(isObjectId) as string[];
const shortNameOf = (name: string): string => name.replace(/^refs\/[^/]+\/|^.*\/(?=HEAD$)/, '');
const labelOf = (name: string, id: string): string => `${shortNameOf(name).replaceAll('/', '-')}-${id.slice(0, 8)}`;

function differences(from: Refs, to: Refs): Update[] {
  const names = [...new Set([...from.keys(), ...to.keys()])].filter((name) => from.get(name) !== to.get(name));
  return names.map((name) => ({ name, from: from.get(name), to: to.get(name) }));
}

function applied(refs: Refs, updates: readonly Update[]): Refs {
  const result = new Map(refs);
  for (const { name, to } of updates) {
    if (to) result.set(name, to);
    else result.delete(name);
  }
  return result;
}

export async function planRefs(pair: Pair): Promise<Plan> {
  const [real, copy] = await Promise.all([readRefs(pair, 'real'), readRefs(pair, 'copy')]);
  const seen = new Map(Object.entries(pair.seen.refs));
  const byTeam = differences(seen, copy).filter(({ name, to }) => to !== real.get(name));

  async function apply(whole: ReadonlySet<string>): Promise<void> {
    const gapped = byTeam.filter(({ to = '' }) => isObjectId(to) && !whole.has(to)).map(({ name }) => name);
    if (gapped.length > 0)
      pair.note(`These lack part of their history, so they stay in the sandbox: ${nameSome(gapped)}. Tell the user.`);
    const waiting = new Set(gapped);
    // The user's HEAD cannot follow to a branch that is not there.
    for (const { name, to = '' } of byTeam) if (waiting.has(branchIn(to)) && !real.has(branchIn(to))) waiting.add(name);
    const ready = byTeam.filter(({ name }) => !waiting.has(name));
    const { carried, unsettled } = await carryOut(pair, real, ready);
    for (const { name } of unsettled) waiting.add(name);
    const result = applied(real, carried);
    const incoming = differences(copy, result).filter(({ name }) => !waiting.has(name));
    const copied = applied(copy, await updateRefs(pair, 'copy', deletionsFirst(incoming)));

    // A ref that still differs keeps its old base, so that the next sync takes it up again.
    const agreed = differences(seen, result).filter(({ name, to }) => copied.get(name) === to);
    pair.seen.refs = Object.fromEntries(applied(seen, [...agreed, ...carried]));
    if (unsettled.length > 0)
      pair.retry(
        `git cannot update ${nameSome(unsettled.map(({ name }) => name))} there, perhaps because of a .lock file`,
      );
  }
  return { objects: idsAmong(byTeam.map(({ to }) => to)), apply };
}

const deletionsFirst = (updates: readonly Update[]): Update[] =>
  updates.toSorted((a, b) => Number(Boolean(a.to)) - Number(Boolean(b.to)));

/** The branches that the user has checked out in worktrees where no command works. */
async function branchesInUseElsewhere({ real, worktrees }: Pair): Promise<Set<string | undefined>> {
  const all = [real, ...real.list('worktrees/').map((name) => real.at(real.path + name))];
  const others = all.filter(({ path }) => !worktrees.some((worktree) => worktree.real.path === path));
  const isBare = /^\s*bare\s*=\s*true/im.test(real.text('config') ?? '');
  return new Set(await Promise.all(others.filter((other) => other !== real || !isBare).map(headOf)));
}

async function allowedAmong(pair: Pair, real: Refs, updates: Update[]): Promise<Update[]> {
  const elsewhere = await branchesInUseElsewhere(pair);
  const heads = [...applied(real, updates).values()];
  // Git never deletes the branch that it is on, so that is the work of something like `rm`.
  const isDamage = updates.some(({ name, to }) => !to && heads.includes(`ref: ${name}`));
  return updates.filter(
    ({ name, from, to }) =>
      from === real.get(name) && !NEVER_CHANGED.test(name) && !elsewhere.has(`ref: ${name}`) && (to || !isDamage),
  );
}

/** `unsettled` are the team's updates that must be tried again, because the user's side was locked or has just moved. */
async function carryOut(
  pair: Pair,
  real: Refs,
  updates: Update[],
): Promise<{ carried: Update[]; unsettled: Update[] }> {
  if (updates.length === 0) return { carried: [], unsettled: [] };
  const { note, seen } = pair;
  const allowed = await allowedAmong(pair, real, updates);
  const refused = updates.filter((update) => !allowed.includes(update));
  // A remote's branches are the remote's to keep.
  const replaced = allowed.filter(({ name, from }) => isObjectId(from) && !name.startsWith('refs/remotes/'));
  const atRisk = idsAmong([...replaced.map(({ from }) => from), ...refused.map(({ to }) => to)]);
  const remaining = idsAmong(applied(real, allowed).values()).map((id) => `^${id}`);
  const stranded = new Set(
    atRisk.length > 0 ? await pair.real.lines(['rev-list', '--stdin'], [...atRisk, ...remaining]) : [],
  );

  const teams = new Set(seen.teams);
  const strandsUsersCommit = [...stranded].some((id) => !teams.has(id));
  const isWorthKeeping = ({ name, from = '' }: Update): boolean =>
    name.startsWith('refs/tags/') ? !teams.has(`${name} ${from}`) : strandsUsersCommit && stranded.has(from);
  const keepers = replaced
    .filter(isWorthKeeping)
    .map(({ name, from = '' }) => ({ name: KEPT + labelOf(name, from), to: from }));
  const rescues = refused
    .filter(({ to = '' }) => stranded.has(to))
    .map(({ name, to = '' }) => ({ name: `refs/heads/muster-${labelOf(name, to)}`, to }));

  const safetyRefs = [...keepers, ...rescues].filter(({ name, to }) => real.get(name) !== to);
  const madeSafetyRefs = await updateRefs(pair, 'real', safetyRefs);
  if (madeSafetyRefs.length < safetyRefs.length) return { carried: madeSafetyRefs, unsettled: updates };
  const made = await updateRefs(pair, 'real', deletionsFirst(allowed));
  rememberAsTeams(
    pair,
    made.filter(({ name }) => name.startsWith('refs/tags/')).map(({ name, to }) => `${name} ${to}`),
  );

  if (keepers.length > 0)
    note(`What this took from the user's history is kept as ${nameSome(keepers.map(({ name }) => name))}.`);
  if (refused.length > 0) {
    const names = nameSome(refused.map(({ name }) => shortNameOf(name)));
    const saved = rescues.map(({ name }) => ` Your commits are on the branch ${nameOf(shortNameOf(name))}.`).join('');
    note(
      `Someone else has changed or needs ${names}, so their version stands.${saved} Look at git status before you go on.`,
    );
  }
  return { carried: [...madeSafetyRefs, ...made], unsettled: allowed.filter((update) => !made.includes(update)) };
}
