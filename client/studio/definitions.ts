import { useMemo } from 'react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { SkillList } from '../../shared/api/library/skills.ts';
import type { DefinitionFile, DefinitionKindName, DefinitionList } from '../../shared/api/library/studio.ts';
import type { WorkflowList } from '../../shared/api/library/workflows.ts';
import { inWorkspace } from '../session/api.ts';
import { useWatched } from '../session/use-api.ts';
import { drafts } from './drafts.ts';

export interface Entry extends Pick<DefinitionFile, 'file' | 'place'> {
  name: string;
  /** Its description, or why it is not in effect. */
  about: string;
  /** A `held` one waits for trust. A `new` one is a draft that has no file. */
  state: 'active' | 'disabled' | 'shadowed' | 'refused' | 'held' | 'new';
  /** The file that is in effect instead. */
  by?: string;
  /** A role that works, but with less, until its workspace is trusted. */
  untrusted?: boolean;
}

type Details = RoleList | SkillList | WorkflowList;

export type Definitions = ReturnType<typeof useDefinitions>;

/** A skill's or a workflow's file goes by its folder. */
const nameOfFile = (file: string): string => file.match(/([^\\/]+?)([\\/](SKILL|WORKFLOW)\.md)?$/i)?.[1] ?? file;
const nameInText = (text: string): string => text.match(/^name: *(["']?)(\S.*|)\1$/im)?.[2] || 'Untitled';

/** Every file of one kind that a workspace sees, and the drafts of files that do not exist. */
export function useDefinitions(kind: DefinitionKindName, workspace: string) {
  const route = (path = '', query = {}) => `studio/${kind}${path}?${new URLSearchParams({ workspace, ...query })}`;
  const list = useWatched<DefinitionList>(route());
  const details = useWatched<Details>(inWorkspace(`${kind}s`, workspace));
  const files = useMemo(() => list.body && entriesOf(list.body, details.body), [list.body, details.body]);
  const isKnown = (files && (details.body || details.error)) || list.error;
  const unfiled = Object.entries(drafts.use('byFile'))
    .filter(([, draft]) => draft.kind === kind && draft.workspace === workspace)
    .filter(([file]) => !files?.some((entry) => entry.file === file))
    .map(([file, { text }]): Entry => ({ file, name: nameInText(text), about: 'Not saved yet', state: 'new' }));
  return {
    kind,
    workspace,
    route,
    entries: isKnown ? [...unfiled, ...(files ?? [])] : undefined,
    roles: details.body && 'roles' in details.body ? details.body.roles : [],
    error: files ? undefined : list.error,
    reload: () => Promise.all([list.reload(), details.reload()]),
  };
}

function entriesOf({ items, refused }: DefinitionList, details?: Details): Entry[] {
  const skills = details && 'skills' in details ? details.skills : [];
  const disabled = new Set(skills.filter(({ enabled }) => !enabled).map(({ name }) => name));
  const roles = details && 'roles' in details ? details.roles : [];
  const untrusted = new Set(roles.filter((role) => role.untrusted).map(({ file }) => file));
  const held = details && 'needsTrust' in details ? details.needsTrust : [];
  const shadowed = details && 'shadowed' in details ? details.shadowed : [];
  const entries: Entry[] = [
    ...refused.map(
      ({ reason, ...at }): Entry => ({ ...at, name: nameOfFile(at.file), about: reason, state: 'refused' }),
    ),
    ...items
      .map(({ description, ...item }): Entry => {
        const state = disabled.has(item.name) ? 'disabled' : 'active';
        return { ...item, about: description, state, untrusted: untrusted.has(item.file) };
      })
      .sort((a, b) => Number(!a.place) - Number(!b.place) || a.name.localeCompare(b.name)),
    ...held.map(({ file, ...one }): Entry => {
      return {
        file,
        name: 'id' in one ? one.id : one.name,
        about: 'Waits until you trust this workspace',
        state: 'held',
      };
    }),
    ...shadowed.map(({ file, by, ...one }): Entry => {
      return { file, by, name: 'id' in one ? one.id : one.name, about: `Shadowed by ${by}`, state: 'shadowed' };
    }),
  ];
  // The two lists are read a moment apart, so a file that has just changed can be in both.
  return [...new Map(entries.map((entry) => [entry.file, entry])).values()];
}
