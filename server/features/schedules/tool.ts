import { z } from 'zod';
import type { ScheduleFields } from '../../../shared/api/schedules.ts';
import type { Host } from '../../app/feature.ts';
import type { Scope, Tool } from '../../team/tool.ts';
import type { Edits } from './edits.ts';
import type { StoredSchedule } from './repository.ts';
import { comingTimes } from './timing.ts';

const parameters = z.object({
  name: z.string(),
  task: z.string(),
  when: z.string().describe('Cron, or YYYY-MM-DDTHH:MM'),
  timeZone: z.string().optional(),
  role: z.string().optional(),
  workflow: z.string().optional(),
});
type Args = z.infer<typeof parameters>;

/** An agent cannot choose where a run works, or in which mode: those are its own. */
const fieldsOf = (args: Args, scope: Scope): ScheduleFields => ({
  ...args,
  timeZone: args.timeZone || new Intl.DateTimeFormat().resolvedOptions().timeZone,
  role: args.role || scope.role,
  workflow: args.workflow || undefined,
  workspace: scope.project,
  permissions: scope.permissions,
  branch: scope.branch,
});

function describeTimes(fields: StoredSchedule): string {
  const { timeZone } = fields;
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'full', timeStyle: 'short' });
  const times = comingTimes(fields, 3).map((time) => clock.format(time));
  return `${times.length > 1 ? 'The next runs are' : 'It runs once, on'} ${times.join('; ')} (${timeZone}).`;
}

export const scheduleTool = (host: Host, edits: Edits): Tool<Args> => ({
  name: 'schedule',
  description: 'If the user asks, run a self-contained task later or repeatedly.',
  parameters,
  access: 'write',
  prepare(args, scope) {
    const fields = fieldsOf(args, scope);
    const draft = edits.draft(fields);
    const who = `${draft.role}${draft.workflow ? ` with the workflow ${draft.workflow}` : ''}`;
    const terms = `${draft.branch ? 'on a new branch of' : 'in'} ${draft.workspace}, in the mode ${draft.permissions}`;
    return {
      action: {
        kind: 'review',
        target: `Schedule ${who} ${terms}`,
        caution: `This task will run unattended as ${who}, ${terms}, each time with this conversation's model and budget. ${describeTimes(draft)}`,
      },
      async run(context) {
        const { model, budget: tokens, budgetUsd: usd } = await host.stateOf(context.conversation);
        const schedule = await edits.create({ ...fields, model, budget: { tokens, usd } });
        return `Scheduled. ${describeTimes(schedule)} The user manages it on the Schedules page.`;
      },
    };
  },
});
