// Which role is which over time. Knowledge and history are kept under a role's key, because its id can change, and
// because two workspaces can each have a role with that id.
//
// A role's place is its workspace or, for the user's own roles and the presets, every workspace. Within a place, a role
// keeps its key while its file stays the same (its id was changed) or its id does (its file was moved, or a copy took over).
import { statSync } from 'node:fs';
import { sameName } from '../../../shared/protocol/names.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Role } from '../../team/ports.ts';
import { digestOf, type KeyEntry, openKeyLog, type RoleFile } from './key-log.ts';

/** The role that an agent had. An older event, or a guardrail's judge, has no `source`. */
export type RoleUsed = Pick<RoleFile, 'id'> & Partial<Pick<RoleFile, 'source'>>;

interface Roles {
  roles(workspace: string): readonly Role[];
  /** The workspace's role files and the global ones, shadowed or not. */
  files(workspace: string): readonly RoleFile[];
}

/** Identifies a folder across moves. The inode alone could be reused from a deleted folder. */
function folderIdOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats?.birthtimeMs ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
}

export function createIdentities(dataFolder: string, { roles, files }: Roles) {
  const keyLog = openKeyLog(dataFolder);

  /** The role's key. It also logs the role's present id and file, so that the next change can be followed. */
  function identify(role: RoleFile, workspace: string): string {
    const folder = role.workspace && folderIdOf(role.workspace);
    const inPlace = keyLog
      .current()
      .filter((entry) => entry.workspace === role.workspace || (folder !== undefined && entry.folder === folder));
    const hasLostItsFile = (entry: KeyEntry): boolean =>
      !files(workspace).some(({ source }) => source === entry.source);
    const last =
      inPlace.findLast(({ source }) => source === role.source) ??
      inPlace.findLast((entry) => sameName(entry.id, role.id) && hasLostItsFile(entry));
    const key = last?.key ?? keyLog.newKey(role);
    if (last?.id !== role.id || last.source !== role.source) keyLog.add({ ...role, key, folder });
    return key;
  }

  function keyOfSource(workspace: string, source?: string): string | undefined {
    const role = source ? files(workspace).find((one) => one.source === source) : undefined;
    return role && identify(role, workspace);
  }

  // Every turn asks for a key. The answers hold until a file changes, which makes a new list of roles, or
  // another folder takes the workspace's place.
  const keysAmong = oncePer((_roles: readonly Role[]) => new Map<string, string>());

  function keyOf(workspace: string, id: string): string | undefined {
    const inEffect = roles(workspace);
    const keys = keysAmong(inEffect);
    const cacheKey = `${id} ${folderIdOf(workspace)}`;
    const key =
      keys.get(cacheKey) ?? keyOfSource(workspace, inEffect.find((role) => sameName(role.id, id.normalize()))?.source);
    if (key) keys.set(cacheKey, key);
    return key;
  }

  return {
    identify,

    /** The key of the role that has this id in the workspace now. */
    keyOf,

    keyOfFile: (workspace: string, file: string) => keyOfSource(workspace, digestOf(file)),

    /** The key of the role that an agent had, whatever has become of that role since. */
    keyOfUsed(workspace: string, { id, source }: RoleUsed): string | undefined {
      keyOf(workspace, id);
      const withId = keyLog.all().filter((entry) => sameName(entry.id, id));
      const entry =
        withId.findLast((one) => one.source === source && (one.workspace ?? workspace) === workspace) ??
        withId.find((one) => one.workspace === workspace) ??
        withId.find((one) => !one.workspace);
      return entry?.key;
    },

    /** Call it once a file is deleted. Gives its role's key, unless another file has taken over that role. */
    retire(workspace: string, file: string): string | undefined {
      const last = keyLog.current().find(({ source }) => source === digestOf(file));
      if (!last) return undefined;
      const successor = files(workspace).find(
        (role) => role.workspace === last.workspace && sameName(role.id, last.id),
      );
      if (successor && identify(successor, workspace) === last.key) return undefined;
      keyLog.add({ ...last, deleted: true });
      return last.key;
    },
  };
}
