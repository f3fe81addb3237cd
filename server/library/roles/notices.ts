// The notices of a role that depend on what else there is: chiefly, names in its file that refer to nothing.
import type { RoleList } from '../../../shared/api/conversations.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Role } from '../../team/ports.ts';
import type { Notice } from './permissions/grants.ts';

interface Known extends Pick<RoleList, 'needsTrust'> {
  /** The roles in effect, by id and by name, in lower case. */
  byName: ReadonlyMap<string, Role>;
  knowsModel(name: string): boolean;
  knowsSkill(name: string): boolean;
}

export function noticesAmong(role: Role, { byName, needsTrust, knowsModel, knowsSkill }: Known): Notice[] {
  const notices: Notice[] = [];
  const note = (code: string, message: string) => notices.push({ code, message });
  // The role itself may not be saved yet.
  const find = (name: string): Role | undefined =>
    sameName(role.id, name) || sameName(role.name, name) ? role : byName.get(name.toLowerCase());

  if (role.model && !knowsModel(role.model))
    note('unknown-model', `The model ${role.model} is not configured, so the default is used`);
  for (const { file } of needsTrust.filter(({ id }) => sameName(id, role.id)))
    note('needs-trust', `${file} replaces this role once you trust the workspace`);

  const judges = (role.guardrails ?? []).flatMap((guardrail) => guardrail.role ?? []);
  const missing = [...role.delegates, ...(role.handoffs ?? []), ...judges].filter(
    (name) => name !== '*' && !find(name),
  );
  if (missing.length > 0) note('unknown-role', `There is no such role: ${missing.join(', ')}`);
  for (const name of role.delegates) {
    const id = find(name)?.id;
    if (id && !sameName(id, name)) note('unknown-role', `delegates takes ids, so write ${id} in place of ${name}`);
  }

  const skills = (role.skills ?? []).filter((name) => !knowsSkill(name));
  if (skills.length > 0) note('unknown-skill', `There is no such enabled skill: ${skills.join(', ')}`);
  return notices;
}
