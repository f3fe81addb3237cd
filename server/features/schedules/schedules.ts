import { LEADER } from '../../../shared/protocol/names.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Records } from '../../team/ports.ts';
import type { Alarms } from './alarms.ts';
import { type Check, createEdits } from './edits.ts';
import type { RunService } from './progress.ts';
import { createRepository } from './repository.ts';
import { scheduleRoutes } from './routes.ts';
import { createRunner } from './runner.ts';
import { createScheduler } from './scheduler.ts';
import { scheduleTool } from './tool.ts';

interface Dependencies {
  records: Records;
  signals: Signals;
  alarms: Alarms;
  service: RunService;
  check: Check;
}

export function createSchedules(host: Host, deps: Dependencies): Feature {
  const repository = createRepository(deps.records, deps.signals);
  const runner = createRunner(repository, deps.service, host.store);
  const scheduler = createScheduler(repository, runner, deps.alarms, deps.signals);
  const edits = createEdits(host, deps.check, repository);
  const forLeader = { tools: [scheduleTool(host, edits)] };
  return {
    equip: ({ agent }) => (agent === LEADER ? forLeader : {}),
    routes: scheduleRoutes(repository, edits, scheduler),
    start: scheduler.start,
    // If this fails, the conversation is gone all the same.
    erase: (conversation) => runner.forget(conversation).catch((error) => log.error(error)),
    close: async () => scheduler.stop(),
  };
}
