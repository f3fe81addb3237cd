import { useEffect, useEffectEvent, useMemo } from 'react';
import type { RoleList } from '../../shared/api.ts';
import type { SkillList } from '../../shared/api-skills.ts';
import type { ShelfFile, ShelfKind, ShelfList } from '../../shared/api-studio.ts';
import { inWorkspace, readApi } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { drafts } from './drafts.ts';

export interface Entry extends Pick<ShelfFile, 'file' | 'place'> {
  name: string;
  /** Its description, or why it is not in effect. */
  about: string;
  /** A `new` one is a draft that has no file. */
  state: 'active' | 'disabled' | 'shadowed' | 'refused' | 'new';
  /** The file that is in effect instead. */
  by?: string;
}

export type Shelf = ReturnType<typeof useShelf>;

/** A skill's or a workflow's file goes by its folder. */
const nameOfFile = (file: string): string => file.match(/([^\\/]+?)([\\/](SKILL|WORKFLOW)\.md)?$/i)?.[1] ?? file;
const nameInText = (text: string): string => text.match(/^name: *(\S.*)$/im)?.[1] ?? 'Untitled';

/** Every file of one kind that a workspace sees, and the drafts of files that do not exist. */
export function useShelf(kind: ShelfKind, workspace: string) {
  const route = (path = '', query = {}) => `studio/${kind}${path}?${new URLSearchParams({ workspace, ...query })}`;
  const list = useApi<ShelfList>(route());
  const detailsRoute = kind === 'workflow' ? undefined : inWorkspace(`${kind}s`, workspace);
  const details = useApi<RoleList | SkillList>(detailsRoute);
  const files = useMemo(() => list.body && entriesOf(list.body, details.body), [list.body, details.body]);
  const isListed = files && (kind === 'workflow' || details.body || details.error);
  const unfiled = Object.entries(drafts.use('byFile'))
    .filter(([, draft]) => draft.kind === kind && draft.workspace === workspace)
    .filter(([file]) => !files?.some((entry) => entry.file === file))
    .map(([file, { text }]): Entry => ({ file, name: nameInText(text), about: 'Not saved yet', state: 'new' }));
  return {
    kind,
    workspace,
    route,
    entries: isListed ? [...unfiled, ...files] : undefined,
    error: list.error,
    reload: () => Promise.all([reread(route(), list.replace), reread(detailsRoute, details.replace)]),
  };
}

function entriesOf({ items, refused }: ShelfList, details?: RoleList | SkillList): Entry[] {
  const skills = details && 'skills' in details ? details.skills : [];
  const disabled = new Set(skills.filter(({ enabled }) => !enabled).map(({ name }) => name));
  const untrusted = details && 'needsTrust' in details ? details.needsTrust : [];
  const entries: Entry[] = [
    ...refused.map(
      ({ reason, ...at }): Entry => ({ ...at, name: nameOfFile(at.file), about: reason, state: 'refused' }),
    ),
    ...items
      .map(({ description, ...item }): Entry => {
        return { ...item, about: description, state: disabled.has(item.name) ? 'disabled' : 'active' };
      })
      .sort((a, b) => Number(!a.place) - Number(!b.place) || a.name.localeCompare(b.name)),
    ...untrusted.map(({ id, file }): Entry => {
      return { file, name: id, about: 'Waits until you trust this workspace', state: 'disabled' };
    }),
    ...(details?.shadowed ?? []).map(({ file, by, ...one }): Entry => {
      return { file, by, name: 'id' in one ? one.id : one.name, about: `Shadowed by ${by}`, state: 'shadowed' };
    }),
  ];
  // The two lists are read a moment apart, so a file that has just changed can be in both.
  return [...new Map(entries.map((entry) => [entry.file, entry])).values()];
}

/** After a failure the last answer stays, so that a lost connection does not take the editor away. */
export async function reread<Body>(path: string | undefined, take: (body: Body) => void): Promise<void> {
  if (path) await readApi<Body>(path).then(take, () => {});
}

/** Runs when the user comes back to this window, perhaps from another program that wrote the files. */
export function useOnReturn(action: () => unknown): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    const onFocus = () => act();
    addEventListener('focus', onFocus);
    return () => removeEventListener('focus', onFocus);
  }, []);
}
