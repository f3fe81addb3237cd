import { type Context, Hono } from 'hono';
import { z } from 'zod';
import {
  Delivered,
  ReadMark,
  Schedule,
  ScheduleFields,
  Timing,
  UnreadRuns,
  WEBHOOK_LIMITS,
} from '../../../shared/api/schedules.ts';
import { parseJson, parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { bodyOf, forAnyone, forOwners } from '../../platform/route.ts';
import type { Edits } from './edits.ts';
import type { Repository, StoredSchedule } from './repository.ts';
import type { Scheduler } from './scheduler.ts';
import { comingTimes } from './timing.ts';
import { newSecret, receive } from './webhook.ts';

const PREVIEW_TIMES = 5;
const ScheduleList = z.object({ schedules: z.array(Schedule) });
const Preview = z.object({ next: z.array(z.number()) });

/** For fields that `edits` checks, and for a body that may be empty. */
const jsonOf = async (c: Context): Promise<unknown> => parseJson((await c.req.text()) || '{}');

export function scheduleRoutes(host: Host, repository: Repository, edits: Edits, scheduler: Scheduler): Hono {
  const routes = new Hono().basePath('/schedules');

  /** A webhook's secret is shown only when it is new. */
  function shown({ secret, waiting, received, runs, ...schedule }: StoredSchedule, isSecretNew = false): Schedule {
    return {
      ...schedule,
      url: schedule.webhook ? `${host.pageUrl()}/api/webhooks/${schedule.id}` : undefined,
      secret: isSecretNew ? secret : undefined,
      problem: edits.problemOf(schedule),
      waiting: waiting?.length,
      runs: runs.map(({ task, data, ...run }) => run),
    };
  }

  // A client that was told of a conversation's change, and then reads the schedules, must find it in the run.
  routes.get('*', (_, next) => scheduler.settled().then(next));
  routes.get('/', forOwners('The schedules, each with `nextAt` and its `runs`', ScheduleList), async (c) =>
    c.json({ schedules: (await repository.all()).map((schedule) => shown(schedule)) }),
  );
  routes.get('/unread', forOwners('The runs that nobody has read', UnreadRuns), async (c) => {
    const unread = (await repository.all()).flatMap(({ id: schedule, runs }) =>
      runs.filter((run) => run.unread).map(({ id: run, conversation }) => ({ schedule, run, conversation })),
    );
    return c.json({ unread } satisfies UnreadRuns);
  });

  routes.post('/preview', forOwners('The next five times of a rule, at most', Preview, { body: Timing }), async (c) =>
    c.json({ next: comingTimes(await bodyOf(c, Timing), PREVIEW_TIMES) }),
  );
  routes.post('/', forOwners('Make a schedule', Schedule, { body: ScheduleFields }), async (c) =>
    c.json(shown(await edits.create(await jsonOf(c)), true)),
  );
  routes.put(
    '/:id',
    forOwners('Replace its fields, from the next run on', Schedule, { body: ScheduleFields }),
    async (c) => {
      const secret = newSecret();
      const schedule = await edits.replace(c.req.param('id'), await jsonOf(c), secret);
      return c.json(shown(schedule, schedule.secret === secret));
    },
  );
  routes.post('/:id/secret', forOwners("Replace its webhook's secret", Schedule), async (c) =>
    c.json(shown(await edits.renewSecret(c.req.param('id')), true)),
  );
  routes.post('/:id/pause', forOwners('Pause it', Schedule), async (c) =>
    c.json(shown(await edits.pause(c.req.param('id')))),
  );
  routes.post('/:id/resume', forOwners('Resume it', Schedule), async (c) =>
    c.json(shown(await edits.resume(c.req.param('id')))),
  );
  routes.post('/:id/read', forOwners('Mark one run as read, or all', Schedule, { body: ReadMark }), async (c) =>
    c.json(shown(await edits.markRead(c.req.param('id'), parseOrRefuse(ReadMark, await jsonOf(c)).run))),
  );
  routes.post('/:id/run', forOwners('Run it now, or answer 409 while a run is active', Schedule), async (c) => {
    await scheduler.runNow(c.req.param('id'));
    return c.json(shown(await repository.get(c.req.param('id'))));
  });
  routes.delete('/:id', forOwners('Delete it, and keep its conversations', z.object({})), async (c) => {
    await repository.remove(c.req.param('id'));
    return c.json({});
  });

  const webhookRoute = forAnyone("Deliver to a schedule's webhook, signed with its secret", Delivered, {
    body: '*/*',
    maxBytes: WEBHOOK_LIMITS.bytes,
  });
  return new Hono().route('/', routes).post('/webhooks/:id', webhookRoute, async (c) => {
    const body = Buffer.from(await c.req.arrayBuffer());
    const delivery = { body, signature: c.req.header('X-Hub-Signature-256'), event: c.req.header('X-GitHub-Event') };
    return c.json(await receive(repository, c.req.param('id'), delivery));
  });
}
