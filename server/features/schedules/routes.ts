// The routes of shared/api/schedules.ts.
import { type Context, Hono } from 'hono';
import { ReadMark, Timing, type UnreadRuns } from '../../../shared/api/schedules.ts';
import { parseJson, parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Book } from './book.ts';
import type { Edits } from './edits.ts';
import type { Scheduler } from './scheduler.ts';
import { comingTimes } from './timing.ts';

const PREVIEW_TIMES = 5;

const bodyOf = async (c: Context): Promise<unknown> => parseJson((await c.req.text()) || '{}');

export function scheduleRoutes(book: Book, edits: Edits, scheduler: Scheduler): Hono {
  const routes = new Hono().basePath('/schedules');

  // A client that has heard of a conversation's change, and then asks, sees that change in its run.
  routes.get('*', (_, next) => scheduler.settled().then(next));
  routes.get('/', async (c) => c.json({ schedules: await book.all() }));
  routes.get('/unread', async (c) => {
    const unread = (await book.all()).flatMap(({ id: schedule, runs }) =>
      runs.filter((run) => run.unread).map(({ id: run, conversation }) => ({ schedule, run, conversation })),
    );
    return c.json({ unread } satisfies UnreadRuns);
  });

  routes.post('/preview', async (c) =>
    c.json({ next: comingTimes(parseOrRefuse(Timing, await bodyOf(c)), PREVIEW_TIMES) }),
  );
  routes.post('/', async (c) => c.json(await edits.create(await bodyOf(c))));
  routes.put('/:id', async (c) => c.json(await edits.replace(c.req.param('id'), await bodyOf(c))));
  routes.post('/:id/pause', async (c) => c.json(await edits.pause(c.req.param('id'))));
  routes.post('/:id/resume', async (c) => c.json(await edits.resume(c.req.param('id'))));
  routes.post('/:id/read', async (c) =>
    c.json(await edits.markRead(c.req.param('id'), parseOrRefuse(ReadMark, await bodyOf(c)).run)),
  );
  routes.post('/:id/run', async (c) => {
    await scheduler.runNow(c.req.param('id'));
    return c.json(await book.get(c.req.param('id')));
  });
  routes.delete('/:id', async (c) => {
    await book.remove(c.req.param('id'));
    return c.json({});
  });
  return routes;
}
