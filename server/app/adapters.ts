import { LEADER_ROLE } from '../../shared/protocol/names.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { createSchedules } from '../features/schedules/schedules.ts';
import { openLibrary } from '../library/library.ts';
import { findRole } from '../team/loop/members.ts';
import { createIsolation } from '../workspace/checkouts/isolation.ts';
import { createCheckpoints } from '../workspace/checkpoints/checkpoints.ts';
import type { Feature, Host } from './feature.ts';

export const isolationFeature = (host: Host): Feature => createIsolation(host, host.use(createCheckpoints));

export function schedulesFeature(host: Host): Feature {
  const { records, signals, alarms, models } = host;
  const { catalog, workflows } = host.use(openLibrary);
  return createSchedules(host, {
    records,
    signals,
    alarms,
    service: host,
    check({ role = LEADER_ROLE, workflow, model, permissions = host.defaultPermissions(), ...fields }) {
      const workspace = host.workspaceAt(fields.workspace);
      if (!findRole(catalog.roles(workspace), role)) throw new Refusal('not_found', `There is no role "${role}".`);
      if (model && !models.knows(model)) throw new Refusal('not_found', `There is no model "${model}" in the library.`);
      if (workflow) workflows.require(workspace, workflow);
      return { workspace, permissions };
    },
  });
}
