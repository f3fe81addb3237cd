// Which files hold whose memory. A note comes from a conversation, so it is as private as that conversation was.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { MemoryScope } from '../../../shared/api/library/memory.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { digestOf } from '../../library/roles/key-log.ts';
import type { Scope } from '../../team/tool.ts';

export interface Place {
  scope: MemoryScope;
  file: string;
  /** The id of the role whose notes these are. */
  role?: string;
}

/** Every turn of every agent asks for the same few. */
const digests = new LRUCache<string, string>({ max: 1000, memoMethod: (identity) => digestOf(identity).slice(0, 16) });

/** A folder's name that a person can recognise, and that no other `identity` has. */
const folderFor = (label: string, identity: string): string =>
  `${label.replace(/[^\w-]+/g, '_').slice(0, 40)}-${digests.memo(identity)}`;

export type Places = ReturnType<typeof createPlaces>;

export function createPlaces(host: Host) {
  const { catalog } = host.use(openLibrary);
  const root = join(host.dataFolder, 'memory');

  function homeOf(person: string): string {
    const name = person.normalize().toLowerCase();
    return join(root, 'people', folderFor(name, name));
  }
  const nameOf = (workspace: string): string => folderFor(basename(workspace), workspace);
  const folderOf = (person: string, workspace: string): string => join(homeOf(person), nameOf(workspace));
  const roleIn = (workspace: string, id: string) => catalog.roles(workspace).find((role) => sameName(role.id, id));

  const ofUser = (person: string): Place => ({ scope: 'user', file: join(homeOf(person), 'user.md') });
  const ofShared = (workspace: string): Place => ({
    scope: 'shared',
    file: join(root, 'shared', `${nameOf(workspace)}.md`),
  });
  const ofWorkspace = (person: string, workspace: string): Place => ({
    scope: 'workspace',
    file: join(folderOf(person, workspace), 'workspace.md'),
  });

  /** By the role's key, so that its notes follow a change of its id. Nothing if its file is gone. */
  function ofRole(person: string, workspace: string, id: string): Place[] {
    const key = catalog.identities.keyOf(workspace, id);
    if (!key) return [];
    const folder = roleIn(workspace, id)?.memory === 'user' ? homeOf(person) : folderOf(person, workspace);
    return [{ scope: 'role', role: id, file: join(folder, `role-${key}.md`) }];
  }

  return {
    root,
    roleIn,

    /** What one agent reads and may write, the most general first. A shared conversation is no one person's. */
    ofAgent(person: string | undefined, { project, role, setup }: Scope): Place[] {
      if (!person) return [ofShared(project)];
      // A role that nobody has trusted must not learn of other workspaces, or leave words for them.
      const general = setup.untrusted ? [] : [ofUser(person)];
      return [...general, ofShared(project), ofWorkspace(person, project), ...ofRole(person, project, role)];
    },

    /** All that one person may edit in a workspace. */
    ofPerson(person: string, workspace: string): Place[] {
      const ofRoles = catalog
        .roles(workspace)
        .flatMap(({ id, memory }) => ofRole(person, workspace, id).filter(({ file }) => memory || existsSync(file)));
      return [ofWorkspace(person, workspace), ofUser(person), ofShared(workspace), ...ofRoles];
    },
  };
}
