import { LEADER_ROLE } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { findRole } from '../../team/loop/members.ts';
import type { Check } from './edits.ts';
import { createSchedules } from './schedules.ts';

export function schedulesFeature(host: Host): Feature {
  const { records, signals, alarms, models } = host;
  const { catalog, workflows } = host.use(openLibrary);

  const check: Check = ({ role = LEADER_ROLE, workflow, model, permissions, ...fields }) => {
    const workspace = host.workspaceAt(fields.workspace);
    if (!findRole(catalog.roles(workspace), role)) throw new Refusal('not_found', `There is no role "${role}".`);
    if (model && !models.knows(model)) throw new Refusal('not_found', `There is no model "${model}" in the library.`);
    if (workflow) workflows.require(workspace, workflow);
    return { workspace, permissions: permissions ?? host.defaultPermissions() };
  };
  return createSchedules(host, { records, signals, alarms, service: host, check });
}
