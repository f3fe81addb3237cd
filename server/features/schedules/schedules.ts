import { LEADER } from '../../../shared/protocol/names.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Records } from '../../team/ports.ts';
import type { Alarms } from './alarms.ts';
import { createBook } from './book.ts';
import { type Check, createEdits } from './edits.ts';
import { scheduleRoutes } from './routes.ts';
import { createRunner, type RunService } from './runner.ts';
import { createScheduler } from './scheduler.ts';
import { scheduleTool } from './tool.ts';

interface Needs {
  records: Records;
  signals: Signals;
  alarms: Alarms;
  service: RunService;
  check: Check;
}

/** `start` is called by `muster serve` once it has recovered, and never by `muster run`. */
export function createSchedules(host: Host, needs: Needs): Feature & { start(): void } {
  const book = createBook(needs.records, needs.signals, host.dataFolder);
  const runner = createRunner(book, needs.service, host.store);
  const scheduler = createScheduler(book, runner, needs.alarms, needs.signals);
  const edits = createEdits(host, needs.check, book);
  const forLeader = { tools: [scheduleTool(host, edits)] };
  return {
    equip: ({ agent }) => (agent === LEADER ? forLeader : {}),
    routes: scheduleRoutes(book, edits, scheduler),
    start: scheduler.start,
    // If this fails, the conversation is gone all the same.
    erase: (conversation) => runner.forget(conversation).catch((error) => log.error(error)),
    close: async () => scheduler.stop(),
  };
}
