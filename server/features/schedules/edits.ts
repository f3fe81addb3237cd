// What a user, or an agent with their approval, can do to the schedules.

import { nanoid } from 'nanoid';
import { ScheduleFields, Timing } from '../../../shared/api/schedules.ts';
import { LEADER_ROLE } from '../../../shared/protocol/names.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { findRole, requireModel } from '../../team/loop/members.ts';
import type { Repository, StoredSchedule } from './repository.ts';
import { comingTimes, nextTime } from './timing.ts';
import { newSecret } from './webhook.ts';

type Terms = Partial<Pick<StoredSchedule, 'workspace' | 'role' | 'workflow' | 'model'>>;

export type Edits = ReturnType<typeof createEdits>;

export function createEdits(host: Host, repository: Repository) {
  const { catalog, workflows } = host.use(openLibrary);

  /** Refuses a workspace, role, workflow or model that does not exist. */
  function requireTerms({ workspace: path, role = LEADER_ROLE, workflow, model }: Terms): void {
    const workspace = host.workspaceAt(path);
    if (!findRole(catalog.roles(workspace), role)) throw new Refusal('not_found', `There is no role "${role}".`);
    requireModel(host.models, model);
    if (workflow) workflows.require(workspace, workflow);
  }

  /** Valid fields, with the server's defaults filled in. */
  function checked(given: unknown) {
    const fields = parseOrRefuse(ScheduleFields, given);
    // Only a webhook can do without a time, and a time never without its zone.
    if (fields.when || !fields.webhook) parseOrRefuse(Timing, fields);
    const secrets = host.secrets();
    const clean = { ...fields, name: redact(fields.name, secrets), task: redact(fields.task, secrets) };
    // Hiding a secret can make a text longer.
    const valid = parseOrRefuse(ScheduleFields, clean);
    requireTerms(valid);
    const { permissions = host.defaultPermissions() } = valid;
    const workspace = host.workspaceAt(valid.workspace);
    return { ...valid, workspace, permissions, timeZone: valid.timeZone ?? 'UTC' };
  }

  /** A new schedule that is valid, and not yet saved. */
  function draft(given: unknown): StoredSchedule {
    const fields = checked(given);
    const secret = fields.webhook ? newSecret() : undefined;
    return { ...fields, id: nanoid(), paused: false, nextAt: comingTimes(fields, 1)[0], runs: [], secret };
  }

  return {
    draft,

    /** What a schedule names can be deleted after it is saved. */
    problemOf(schedule: Terms): string | undefined {
      try {
        requireTerms(schedule);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },

    create: (given: unknown) => repository.add(draft(given)),

    /** `secretIfNew` is for a webhook that this adds. One that it removes takes its deliveries with it. */
    replace: (id: string, given: unknown, secretIfNew: string) =>
      repository.change(id, ({ when, timeZone, paused, nextAt, runs, secret = secretIfNew, waiting, received }) => {
        const fields = checked(given);
        const retimed = fields.when !== when || fields.timeZone !== timeZone;
        const ofWebhook = fields.webhook ? { secret, waiting, received } : {};
        return { ...fields, id, paused, nextAt: retimed ? comingTimes(fields, 1)[0] : nextAt, runs, ...ofWebhook };
      }),

    renewSecret: (id: string) =>
      repository.change(id, (schedule) => {
        if (!schedule.webhook) throw new Refusal('conflict', 'This schedule has no webhook.');
        return { ...schedule, secret: newSecret() };
      }),

    pause: (id: string) => repository.change(id, (schedule) => ({ ...schedule, paused: true })),

    /** The times of a rule that passed during the pause are dropped. A single time is kept, or it would never run. */
    resume: (id: string) =>
      repository.change(id, (schedule) =>
        schedule.paused ? { ...schedule, paused: false, nextAt: nextTime(schedule) ?? schedule.nextAt } : schedule,
      ),

    markRead: (id: string, only?: string) =>
      repository.change(id, (schedule) => ({
        ...schedule,
        runs: schedule.runs.map((run) => (only === undefined || run.id === only ? { ...run, unread: false } : run)),
      })),
  };
}
