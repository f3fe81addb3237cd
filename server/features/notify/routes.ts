import { Hono } from 'hono';
import { NotifyTest } from '../../../shared/api/settings.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { forOwners } from '../../platform/route.ts';
import { deliver } from './deliver.ts';
import type { Notification } from './formats.ts';

export const notifyRoutes = (host: Host): Hono =>
  new Hono().post('/settings/notify/test', forOwners('Post a test to each receiver', NotifyTest), async (c) => {
    host.settingsFile.reload();
    const link = `${host.pageUrl()}/#/inbox`;
    const test: Notification = { conversation: '', title: 'A test from Muster', state: 'idle', link };
    const attempts = host.settings().notify.map((receiver) =>
      deliver(receiver, test).then(
        () => ({}),
        (error: unknown) => ({ problem: messageOf(error) }),
      ),
    );
    return c.json<NotifyTest>({ link, results: await Promise.all(attempts) });
  });
