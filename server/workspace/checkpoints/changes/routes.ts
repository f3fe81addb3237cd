import { Hono } from 'hono';
import { Changes, ChangesQuery, DiffQuery, type FileChange, FileDiff } from '../../../../shared/api/changes.ts';
import type { Person } from '../../../../shared/protocol/people.ts';
import { parseOrRefuse, Refusal } from '../../../../shared/protocol/refusal.ts';
import { whyNotAttend, whyNotGoTo, whyNotRewind } from '../../../../shared/protocol/rights.ts';
import type { TeamState } from '../../../../shared/state/team-state.ts';
import { clip } from '../../../../shared/util/text.ts';
import type { Host } from '../../../app/feature.ts';
import { forViewers } from '../../../platform/route.ts';
import { projectAt } from '../../../team/journal/replay.ts';
import { whatStays } from '../../../team/journal/rewind.ts';
import { nameOf } from '../../files/paths.ts';
import { withEntries } from '../../git/blobs.ts';
import type { Recorder } from '../recorder.ts';
import { agentsOf, blame } from './blame.ts';
import { compare, diffOf } from './diffs.ts';
import { planShown } from './shown.ts';

/** The recorder of the folder where a conversation's work comes together. */
export type RecorderFor = (conversation: string, state: Pick<TeamState, 'workspace' | 'branch'>) => Promise<Recorder>;

export function changeRoutes(host: Host, recorderFor: RecorderFor): Hono {
  async function planOf(conversation: string, from: number, person?: Person, only?: string) {
    const state = await host.stateOf(conversation);
    const recorder = await recorderFor(conversation, state);
    const plan = await planShown(host, recorder, { conversation, state, from, person, only });
    // A person who may see only the team's work gets no unchanged lines around it.
    const context = person && whyNotAttend(person, state) ? 0 : 3;
    return { ...recorder.repository, ...plan, state, view: { secrets: host.secrets(), context } };
  }

  /** An open preview asks again and again about one moment, which costs a replay and never changes. */
  let past: { key: string; state: TeamState } | undefined;
  async function staysAfterRewind(conversation: string, state: TeamState, seq: number, person?: Person) {
    if (!person || seq === 0 || (whyNotRewind(person, state) ?? whyNotGoTo(person, state, seq - 1))) return [];
    const key = `${conversation} ${Math.min(seq - 1, state.seq)}`;
    if (past?.key !== key)
      past = { key, state: (await projectAt(host.store, conversation, state.rewinds, seq - 1)).state };
    return whatStays(state, past.state, seq);
  }

  const app = new Hono();
  const changesRoute = forViewers('The files that the team has changed', Changes, { query: ChangesQuery });
  app.get('/conversations/:id/changes', changesRoute, async (c) => {
    const { seq, review, counts } = parseOrRefuse(ChangesQuery, c.req.query());
    const [id, person] = [c.req.param('id'), c.get('person')];
    const { directory, tree, state, steps, unrestorable, unlisted, view } = await planOf(id, seq, person);
    unrestorable.push(...(await staysAfterRewind(id, state, seq, person)));
    const { countsOf, knownCountsOf } = await import('./counts.ts');
    const lines = counts ? await countsOf({ directory, tree }, steps, view.secrets) : knownCountsOf(steps);
    const files = steps.map(
      (step, place): FileChange => ({
        path: nameOf(step.path),
        kind: !step.original ? 'added' : step.current ? 'changed' : 'deleted',
        lines: lines[place],
        contested: step.contested,
        agents: review ? agentsOf(step) : undefined,
      }),
    );
    return c.json({ files, unrestorable, unlisted: unlisted.length > 0 ? unlisted : undefined } satisfies Changes);
  });

  const diffRoute = forViewers("One of them, from before the team's changes to now", FileDiff, { query: DiffQuery });
  app.get('/conversations/:id/diff', diffRoute, async (c) => {
    const { seq, path, review } = parseOrRefuse(DiffQuery, c.req.query());
    const { directory, tree, steps, view } = await planOf(c.req.param('id'), seq, c.get('person'), path);
    for await (const [step, original] of withEntries(directory, steps, (step) => step.original)) {
      const diff = diffOf(step, await compare(tree, step, original, view), review);
      const authors = review && diff.diff ? await blame({ directory, tree }, step).catch(() => undefined) : undefined;
      return c.json({ ...diff, agents: review ? agentsOf(step) : undefined, authors } satisfies FileDiff);
    }
    throw new Refusal('not_found', `The team has no change to ${clip(path, 300)}.`);
  });
  return app;
}
