// What is kept for a role or a skill outside its file follows a rename, and goes when the file is deleted.
import type { DefinitionFile } from '../../../shared/api/library/studio.ts';
import type { Host } from '../../app/feature.ts';
import type { DefinitionKind } from '../definitions.ts';
import { slugOf } from '../loader/fields.ts';
import { knownWorkspaces } from '../loader/known-workspaces.ts';

/** Called before a file changes. What it gives is called afterwards, with the saved file or, after a deletion, nothing. */
export type ChangeHook = (workspace: string, file: string) => Promise<(saved?: DefinitionFile) => Promise<void>>;

/** The settings name skills for all workspaces, so a name stays there while any known workspace has such a skill. */
export const skillSettings =
  (host: Host, skills: DefinitionKind): ChangeHook =>
  async (workspace, file) => {
    const before = skills.list(workspace).items.find((item) => item.file === file)?.name;
    const isIt = (name: string): boolean => slugOf(name) === slugOf(before ?? '');

    return async (saved) => {
      const { guards, disabled } = host.settingsFile.describe().skills;
      const guarded = Object.entries(guards).filter(([, name]) => isIt(name));
      if (!before || (guarded.length === 0 && !disabled.some(isIt))) return;
      const workspaces = [workspace, ...(await knownWorkspaces(host))];
      if (workspaces.some((one) => skills.list(one).items.some(({ name }) => isIt(name)))) return;
      const after = saved?.checked.ok ? saved.checked.name : null;
      host.settingsFile.change({
        skills: {
          guards: Object.fromEntries(guarded.map(([tool]) => [tool, after])),
          disabled: disabled.flatMap((name) => (isIt(name) ? (after ?? []) : name)),
        },
      });
    };
  };
