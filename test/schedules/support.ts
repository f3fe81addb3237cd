import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { startMuster } from '../support/muster.ts';

export const YEARLY = { name: 'Digest', task: 'Write the digest', when: '0 9 1 1 *', timeZone: 'UTC' };

export async function startSchedules(options) {
  const muster = await startMuster(options);
  const request = async (method, path, body) =>
    (await muster.api(`/schedules${path}`, { method, body: body && JSON.stringify(body) })).json();
  const file = join(muster.data, 'schedules.json');
  const list = async () => (await request('GET', '')).schedules;
  return {
    muster,
    file,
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
      const contents = JSON.parse(readFileSync(file, 'utf8'));
      change(contents.schedules[0]);
      writeFileSync(file, JSON.stringify(contents));
      await muster.start();
    },
  };
}
