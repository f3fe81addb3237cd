// The routes of shared/api-schedules.ts.
import { type Context, Hono } from 'hono';
import { ReadMark, Timing, type UnreadRuns } from '../../shared/api-schedules.ts';
import { parseJson, parseOrRefuse } from '../../shared/refusal.ts';
import type { Edits } from './edits.ts';
import type { ScheduleFile } from './schedule-file.ts';
import type { Scheduler } from './scheduler.ts';
import { comingTimes } from './timing.ts';

const PREVIEW_TIMES = 5;

const bodyOf = async (c: Context): Promise<unknown> => parseJson((await c.req.text()) || '{}');

export function scheduleRoutes(file: ScheduleFile, edits: Edits, scheduler: Scheduler): Hono {
  const routes = new Hono().basePath('/schedules');

  // A client that has heard of a conversation's change, and then asks, sees that change in its run.
  routes.get('*', (_, next) => scheduler.settled.then(next));
  routes.get('/', (c) => c.json({ schedules: file.all }));
  routes.get('/unread', (c) => {
    const unread = file.all.flatMap(({ id: schedule, runs }) =>
      runs.filter((run) => run.unread).map(({ id: run, conversation }) => ({ schedule, run, conversation })),
    );
    return c.json({ unread } satisfies UnreadRuns);
  });

  routes.post('/preview', async (c) =>
    c.json({ next: comingTimes(parseOrRefuse(Timing, await bodyOf(c)), PREVIEW_TIMES) }),
  );
  routes.post('/', async (c) => c.json(edits.create(await bodyOf(c))));
  routes.put('/:id', async (c) => c.json(edits.replace(c.req.param('id'), await bodyOf(c))));
  routes.post('/:id/pause', (c) => c.json(edits.pause(c.req.param('id'))));
  routes.post('/:id/resume', (c) => c.json(edits.resume(c.req.param('id'))));
  routes.post('/:id/read', async (c) =>
    c.json(edits.markRead(c.req.param('id'), parseOrRefuse(ReadMark, await bodyOf(c)).run)),
  );
  routes.post('/:id/run', async (c) => {
    scheduler.runNow(c.req.param('id'));
    await scheduler.settled;
    return c.json(file.get(c.req.param('id')));
  });
  routes.delete('/:id', (c) => {
    file.remove(c.req.param('id'));
    return c.json({});
  });
  return routes;
}
