import { LEADER } from '../../shared/names.ts';
import type { Feature, Host } from '../feature.ts';
import { log } from '../log.ts';
import { createEdits } from './edits.ts';
import { scheduleRoutes } from './routes.ts';
import type { Runner } from './runner.ts';
import { ScheduleFile } from './schedule-file.ts';
import { Scheduler } from './scheduler.ts';
import { scheduleTool } from './tool.ts';

/** `start` is called by `muster serve` once it has recovered, and never by `muster run`. */
export function createSchedules(host: Host, runner: Runner): Feature & { start(): void } {
  const file = new ScheduleFile(host.dataFolder);
  const scheduler = new Scheduler(file, runner, host.store);
  const edits = createEdits(host, runner, file, () => scheduler.wake());
  const forLeader = { tools: [scheduleTool(host, edits)] };
  return {
    equip: ({ agent }) => (agent === LEADER ? forLeader : {}),
    routes: scheduleRoutes(file, edits, scheduler),
    start: () => scheduler.start(),
    async erase(conversation) {
      try {
        scheduler.forget(conversation);
        scheduler.wake();
      } catch (error) {
        log.error(error); // The conversation is gone all the same.
      }
    },
    close: async () => scheduler.stop(),
  };
}
