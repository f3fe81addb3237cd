import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import Database from 'libsql';
import { vi } from 'vitest';
import { startMuster } from '../../support/muster.ts';

export const YEARLY = { name: 'Digest', task: 'Write the digest', when: '0 9 1 1 *', timeZone: 'UTC' };

export const ON_WEBHOOK = { name: 'Triage', task: 'Label the issue', webhook: true };

/** Delivers `body` to a schedule's webhook as GitHub would, and gives the status and the outcome or the error's words. */
export async function deliver({ url, secret }, body, headers) {
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  const response = await fetch(url, {
    method: 'POST',
    body,
    headers: { 'X-Hub-Signature-256': signature, 'X-GitHub-Delivery': crypto.randomUUID(), ...headers },
  });
  const { outcome, error } = await response.json();
  return `${response.status} ${outcome ?? error.message}`;
}

export async function startSchedules(options) {
  const muster = await startMuster(options);
  const request = async (method, path, body) =>
    (await muster.api(`/schedules${path}`, { method, body: body && JSON.stringify(body) })).json();
  const list = async () => (await request('GET', '')).schedules;
  return {
    muster,
    request,
    list,
    create: (fields) => request('POST', '', { ...YEARLY, ...fields }),
    /** Waits until the runs of the first schedule, newest first, are in these states. */
    runsAre: (...states) =>
      vi.waitUntil(
        async () => {
          const [{ runs }] = await list();
          return runs.map(({ state }) => state).join() === states.join() && runs;
        },
        { timeout: 30_000 },
      ),
    /** Kills the server, and starts it on the first schedule as `change` leaves it. */
    async restartWith(change) {
      await muster.kill();
      const db = new Database(join(muster.data, 'muster.db'));
      const record = JSON.parse(db.prepare("SELECT json FROM records WHERE kind = 'schedule'").get([]).json);
      change(record.schedule);
      db.prepare('UPDATE records SET json = ? WHERE id = ?').run([JSON.stringify(record), record.schedule.id]);
      db.close();
      await muster.start();
    },
  };
}
