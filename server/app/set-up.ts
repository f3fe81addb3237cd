// Gathers what the features have found of a workspace's set-up, for `muster check` and the page.
import { Hono } from 'hono';
import { InWorkspace } from '../../shared/api/conversations.ts';
import { SET_UP_KINDS, SetUp, type SetUpItem } from '../../shared/api/library/set-up.ts';
import { messageOf } from '../../shared/util/text.ts';
import { forOwners } from '../platform/route.ts';
import { redact } from '../platform/secrets/secrets.ts';
import type { App } from './host.ts';

export async function setUpOf({ host, features }: App, workspace: string): Promise<SetUp> {
  const asked = features.map(async (feature) => (await feature.setUp?.(workspace)) ?? []);
  const failure = (error: unknown): SetUpItem[] => [
    { kind: 'setting', name: 'Part of the set-up', file: workspace, state: 'broken', cause: messageOf(error) },
  ];
  const found = (await Promise.all(asked.map((items) => items.catch(failure)))).flat();
  const inUse = new Set(found.flatMap(({ state, file }) => (state === 'in-effect' ? file : [])));
  const clean = (text: string): string => redact(text, host.secrets());
  const items = found
    // An instruction file that is passed over in one place may be imported in another.
    .filter(({ kind, state, file }) => kind !== 'instructions' || state === 'in-effect' || !inUse.has(file))
    .map(({ name, cause, detail, ...item }) => ({
      ...item,
      name: clean(name),
      cause: cause && clean(cause),
      detail: detail && clean(detail),
    }))
    .sort((a, b) => SET_UP_KINDS.indexOf(a.kind) - SET_UP_KINDS.indexOf(b.kind));
  const unique = new Map(items.map((item) => [JSON.stringify(item), item]));
  return { workspace, trusted: host.trusts(workspace), items: [...unique.values()] };
}

export const setUpRoutes = (app: App): Hono =>
  new Hono().get(
    '/set-up',
    forOwners("All that Muster found in a workspace's files and the user's", SetUp, { query: InWorkspace }),
    async (c) => {
      app.host.settingsFile.tryReload();
      return c.json(await setUpOf(app, app.host.workspaceAt(c.req.query('workspace'))));
    },
  );
