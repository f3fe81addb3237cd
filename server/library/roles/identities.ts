// Which role is which over time. Knowledge and history are kept under a role's key, because its id can change, and
// because two workspaces can each have a role with that id.
//
// A role's place is its workspace or, for the user's own roles and the presets, every workspace. Within a place, a role
// keeps its key while its file stays the same (its id was changed) or its id does (its file was moved, or a copy took over).
import { statSync } from 'node:fs';
import { sameName } from '../../../shared/protocol/names.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Role } from '../../team/ports.ts';
import { digestOf, type Filed, openRegister, type Sighting } from './register.ts';

/** The role that an agent had. An older event, or a guardrail's judge, has no `source`. */
export type RoleUsed = Pick<Filed, 'id'> & Partial<Pick<Filed, 'source'>>;

export type Identities = ReturnType<typeof createIdentities>;

interface Roles {
  roles(workspace: string): readonly Role[];
  /** Those of both places, whether or not the workspace's shadow the others. */
  filed(workspace: string): readonly Filed[];
}

/** What a folder keeps when it is moved or renamed. The number alone could be that of a deleted folder. */
function folderIdOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats?.birthtimeMs ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
}

export function createIdentities(dataFolder: string, { roles, filed }: Roles) {
  const register = openRegister(dataFolder);

  /** Also notes how the role stands now, so that its next change can be followed. */
  function identify(role: Filed, workspace: string): string {
    const folder = role.workspace && folderIdOf(role.workspace);
    const inPlace = register
      .current()
      .filter((seen) => seen.workspace === role.workspace || (folder !== undefined && seen.folder === folder));
    const hasLostItsFile = (seen: Sighting): boolean => !filed(workspace).some(({ source }) => source === seen.source);
    const last =
      inPlace.findLast(({ source }) => source === role.source) ??
      inPlace.findLast((seen) => sameName(seen.id, role.id) && hasLostItsFile(seen));
    const key = last?.key ?? register.newKey(role);
    if (last?.id !== role.id || last.source !== role.source) register.add({ ...role, key, folder });
    return key;
  }

  function keyOfSource(workspace: string, source?: string): string | undefined {
    const role = source ? filed(workspace).find((one) => one.source === source) : undefined;
    return role && identify(role, workspace);
  }

  // Every turn asks for a key. The answers hold until a file changes, which makes a new list of roles, or
  // another folder takes the workspace's place.
  const keysAmong = oncePer((_roles: readonly Role[]) => new Map<string, string>());

  function keyOf(workspace: string, id: string): string | undefined {
    const inEffect = roles(workspace);
    const keys = keysAmong(inEffect);
    const question = `${id} ${folderIdOf(workspace)}`;
    const key =
      keys.get(question) ?? keyOfSource(workspace, inEffect.find((role) => sameName(role.id, id.normalize()))?.source);
    if (key) keys.set(question, key);
    return key;
  }

  return {
    identify,

    /** Of the role that has this id in the workspace now. */
    keyOf,

    keyOfFile: (workspace: string, file: string) => keyOfSource(workspace, digestOf(file)),

    /** Of the role that an agent had, whatever has become of that role since. */
    keyOfUsed(workspace: string, { id, source }: RoleUsed): string | undefined {
      keyOf(workspace, id);
      const namesakes = register.all().filter((seen) => sameName(seen.id, id));
      const seen =
        namesakes.findLast((one) => one.source === source && (one.workspace ?? workspace) === workspace) ??
        namesakes.find((one) => one.workspace === workspace) ??
        namesakes.find((one) => !one.workspace);
      return seen?.key;
    },

    /** Call it once a file is deleted. Gives its role's key, unless another file has taken over that role. */
    retire(workspace: string, file: string): string | undefined {
      const last = register.current().find(({ source }) => source === digestOf(file));
      if (!last) return undefined;
      const heir = filed(workspace).find((role) => role.workspace === last.workspace && sameName(role.id, last.id));
      if (heir && identify(heir, workspace) === last.key) return undefined;
      register.add({ ...last, deleted: true });
      return last.key;
    },
  };
}
