import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { ReadMark, Schedule, ScheduleFields, Timing, UnreadRuns } from '../../../shared/api/schedules.ts';
import { parseJson, parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import { forOwners } from '../../platform/route.ts';
import type { Edits } from './edits.ts';
import type { Repository } from './repository.ts';
import type { Scheduler } from './scheduler.ts';
import { comingTimes } from './timing.ts';

const PREVIEW_TIMES = 5;
const ScheduleList = z.object({ schedules: z.array(Schedule) });
const Preview = z.object({ next: z.array(z.number()) });

const bodyOf = async (c: Context): Promise<unknown> => parseJson((await c.req.text()) || '{}');

export function scheduleRoutes(repository: Repository, edits: Edits, scheduler: Scheduler): Hono {
  const routes = new Hono().basePath('/schedules');

  // A client that was told of a conversation's change, and then reads the schedules, must find it in the run.
  routes.get('*', (_, next) => scheduler.settled().then(next));
  routes.get('/', forOwners('The schedules', ScheduleList), async (c) => c.json({ schedules: await repository.all() }));
  routes.get('/unread', forOwners('The runs that nobody has read', UnreadRuns), async (c) => {
    const unread = (await repository.all()).flatMap(({ id: schedule, runs }) =>
      runs.filter((run) => run.unread).map(({ id: run, conversation }) => ({ schedule, run, conversation })),
    );
    return c.json({ unread } satisfies UnreadRuns);
  });

  routes.post('/preview', forOwners('The next five times of a rule, at most', Preview, { body: Timing }), async (c) =>
    c.json({ next: comingTimes(parseOrRefuse(Timing, await bodyOf(c)), PREVIEW_TIMES) }),
  );
  routes.post('/', forOwners('Make a schedule', Schedule, { body: ScheduleFields }), async (c) =>
    c.json(await edits.create(await bodyOf(c))),
  );
  routes.put('/:id', forOwners('Replace its fields', Schedule, { body: ScheduleFields }), async (c) =>
    c.json(await edits.replace(c.req.param('id'), await bodyOf(c))),
  );
  routes.post('/:id/pause', forOwners('Pause it', Schedule), async (c) => c.json(await edits.pause(c.req.param('id'))));
  routes.post('/:id/resume', forOwners('Resume it', Schedule), async (c) =>
    c.json(await edits.resume(c.req.param('id'))),
  );
  routes.post('/:id/read', forOwners('Mark one run as read, or all', Schedule, { body: ReadMark }), async (c) =>
    c.json(await edits.markRead(c.req.param('id'), parseOrRefuse(ReadMark, await bodyOf(c)).run)),
  );
  routes.post('/:id/run', forOwners('Run it now', Schedule), async (c) => {
    await scheduler.runNow(c.req.param('id'));
    return c.json(await repository.get(c.req.param('id')));
  });
  routes.delete('/:id', forOwners('Delete it', z.object({})), async (c) => {
    await repository.remove(c.req.param('id'));
    return c.json({});
  });
  return routes;
}
