import { once } from 'node:events';
import { expect, test } from 'vitest';
import { prepareServers } from '../../platform/cluster/support.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { invite } from './support.ts';

test('rights, presence, unsharing and revocation hold on a server that does not have the conversation', async (context) => {
  const { add, launch, workspace } = await prepareServers(context, { script: { leader: ['Done.'] } });
  const holder = await add();
  const team = await holder.create();
  const { conversation } = team;
  const other = await add();
  // Tokens are made on one server and used on the other.
  const olga = await invite({ ...other, api: holder.api }, 'Olga', 'operator', [workspace]);
  expect(await olga.tries('send', { conversation, text: 'Go' })).toBe('not_found');

  await team.request('share', { shared: true });
  const hers = await olga.watch(conversation);
  await hers.send('Go');
  await team.event('message.queued', { text: 'Go', person: 'Olga' });
  await team.until(() => team.frames.some(({ people }) => people?.includes('Olga')));
  expect(await olga.tries('configure', { conversation, permissions: 'unrestricted' })).toBe('forbidden');

  await team.request('share', { shared: false });
  await team.request('rename', { title: 'Secret' });
  await hers.until(() => hers.frames.some(({ type }) => type === 'problem'));
  expect((await olga.get('/search?q=Done')).hits).toEqual([]);
  expect(hers.all('conversation.renamed')).toEqual([]);

  const socket = await rawSocket(other, { authorization: `Bearer ${olga.token}` });
  const [[code]] = await Promise.all([once(socket, 'close'), launch(['tokens', 'revoke', 'Olga']).ended]);
  expect(code).toBe(1008);
});
