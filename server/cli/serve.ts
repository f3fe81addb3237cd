import { setTimeout as sleep } from 'node:timers/promises';
import { linkTo } from '../../shared/protocol/socket-auth.ts';
import type { Options } from '../app/options.ts';
import { startOrJoin } from '../app/start-or-join.ts';
import { keepHeapSmall } from './heap.ts';
import { stopRequest } from './stop-request.ts';

export async function serve(options: Options): Promise<void> {
  const stopped = stopRequest();
  let { address, own } = await startOrJoin(options);
  if (address.passing) console.error('Waiting for the "muster run" that holds the data folder to end.');
  while (address.passing) {
    if (await Promise.race([stopped, sleep(200)])) return;
    ({ address, own } = await startOrJoin(options));
  }
  const link = linkTo(address.publicUrl ?? address.url, address.token);
  if (!own) {
    console.error(
      `Muster already runs on ${options.data}. This link opens that server, with its settings, on this workspace.`,
    );
    console.log(`Muster is ready: ${link}&workspace=${encodeURIComponent(options.workspace)}`);
    return;
  }
  console.log(`Muster is ready: ${link}`);
  keepHeapSmall();
  await Promise.race([own.recover(), stopped]);
  // SIGTERM comes from a supervisor, which will start Muster again. The others come from a person who is leaving.
  await own.close((await stopped) === 'SIGTERM' ? undefined : 'Muster was shut down.');
}
