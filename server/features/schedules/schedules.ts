import { LEADER } from '../../../shared/protocol/names.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import { createEdits } from './edits.ts';
import { createRepository } from './repository.ts';
import { scheduleRoutes } from './routes.ts';
import { createRunner } from './runner.ts';
import { createScheduler } from './scheduler.ts';
import { scheduleTool } from './tool.ts';

export function createSchedules(host: Host): Feature {
  const repository = createRepository(host);
  const runner = createRunner(host, repository);
  const scheduler = createScheduler(host, repository, runner);
  const edits = createEdits(host, repository);
  const forLeader = { tools: [scheduleTool(host, edits)] };
  return {
    equip: ({ agent }) => (agent === LEADER ? forLeader : {}),
    routes: scheduleRoutes(host, repository, edits, scheduler),
    secrets: repository.secrets,
    start: scheduler.start,
    // If this fails, the conversation is gone all the same.
    erase: (conversation) => runner.forget(conversation).catch((error) => log.error(error)),
    close: async () => scheduler.stop(),
  };
}
