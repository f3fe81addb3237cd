import { expect, test } from 'vitest';
import { editDatabase } from '../../support/database.ts';
import { hang } from '../../support/model.ts';
import { query } from '../../support/postgres.ts';
import { prepareServers } from './support.ts';

const PATIENTLY = { timeout: 30_000 };

test.for([
  ['SQLite', ''],
  ['PostgreSQL', undefined],
])(
  'on %s, a working conversation that cannot be loaded is set aside, and can be tried again',
  async ([, url], context) => {
    const place = await prepareServers(context, { url, script: { leader: [hang('Half'), 'Whole.'] } });
    const first = await place.add();
    const team = await first.create();
    await team.send('Go');
    await team.streams('Half');
    team.connection.close();
    await first.kill();
    await editDatabase(place, `UPDATE events SET json = '!' || json WHERE seq = 3`);
    // As an earlier Muster listed a shared conversation.
    await editDatabase(place, `UPDATE conversations SET listing = replace(listing, '"rewinds":[]', '"shared":true')`);

    const server = await place.add();
    const listing = async () => (await (await server.api('/conversations')).json()).conversations[0];
    await expect
      .poll(listing, PATIENTLY)
      .toMatchObject({ state: 'paused', reason: expect.stringMatching(/cannot be loaded.*JSON.*try again/) });
    await expect(server.watch(team.conversation)).rejects.toThrow((await listing()).reason);
    if (place.url) {
      const jobs = async () => JSON.stringify(await query(place.url, 'SELECT id FROM bullmq.job'));
      await expect.poll(jobs, PATIENTLY).not.toContain(team.conversation);
    }

    await editDatabase(place, 'UPDATE events SET json = substr(json, 2) WHERE seq = 3');
    await (await server.watch(team.conversation)).event('round.finished', { text: 'Whole.' });
    await expect.poll(listing, PATIENTLY).toSatisfy(({ state, reason }) => state === 'idle' && !reason);
  },
);
