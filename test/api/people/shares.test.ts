import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { times } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { invite } from './support.ts';

const socketOf = (muster, { token }) => rawSocket(muster, { authorization: `Bearer ${token}` });

/** Opens sockets until one is refused. */
async function takeAll(muster, person) {
  const sockets = [];
  for (let refused = false; !refused; ) {
    const opened = await Promise.allSettled(times(50, () => socketOf(muster, person)));
    sockets.push(...opened.flatMap(({ value }) => value ?? []));
    refused = opened.some(({ reason }) => reason?.message.includes('429'));
  }
  return sockets;
}

test('no token can take the sockets that others need', async () => {
  const muster = await startMuster();
  const [vera, vince] = [await invite(muster, 'Vera', 'viewer'), await invite(muster, 'Vince', 'viewer')];
  const hers = await takeAll(muster, vera);
  expect(hers).toHaveLength(1000);
  expect(await takeAll(muster, await invite(muster, 'Owen', 'owner'))).toHaveLength(1000);

  // The server is full.
  await Promise.all(times(20, () => rawSocket(muster)));
  const his = await takeAll(muster, vince);
  expect(his).toHaveLength(20);
  his[0].close();
  await expect.poll(() => socketOf(muster, vince)).toBeDefined();
});

test("more sockets give a viewer no more commands, and the owner's are not counted with them", async () => {
  const muster = await startMuster();
  const vera = await invite(muster, 'Vera', 'viewer');
  const sockets = await Promise.all(times(10, () => socketOf(muster, vera)));
  const owners = await rawSocket(muster);
  for (const socket of [...sockets, owners]) times(1500, () => socket.command({ type: 'ping' }));
  await expect.poll(() => [...sockets, owners].every(({ frames }) => frames.length === 1500)).toBe(true);
  expect(sockets.flatMap(({ frames }) => frames).some(({ error }) => error?.code === 'rate_limited')).toBe(true);
  expect(owners.frames.every(({ ok }) => ok)).toBe(true);
});

test('requests that one token leaves open hold up only its own, and end with its revocation', async () => {
  const muster = await startMuster();
  const [olga, vera] = [await invite(muster, 'Olga', 'operator'), await invite(muster, 'Vera', 'viewer')];
  const { conversation } = await olga.request('create');

  async function beginUpload() {
    const upload = request(`${muster.url}/api/conversations/${conversation}/attachments?name=a.txt`, {
      method: 'POST',
      headers: { authorization: `Bearer ${olga.token}`, expect: '100-continue' },
    });
    upload.on('error', () => {});
    onTestFinished(() => void upload.destroy());
    await once(upload, 'continue');
    upload.write('a');
    return upload;
  }
  /** Starts a request of Olga's, and checks that those of others overtake it. */
  async function waitingRequest() {
    const settled = olga.api('/status').then(
      ({ status }) => status,
      () => 'closed',
    );
    for (const person of [vera, muster, vera, muster]) expect((await person.api('/conversations')).status).toBe(200);
    expect(await Promise.race([settled, 'waiting'])).toBe('waiting');
    return { settled };
  }

  const uploads = await Promise.all(times(16, beginUpload));
  const first = await waitingRequest();
  uploads[0].destroy();
  expect(await first.settled).toBe(200);

  await beginUpload();
  const second = await waitingRequest();
  await muster.api('/tokens/Olga', { method: 'DELETE' });
  expect(await second.settled).toBeOneOf(['closed', 401]);
});
