import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { linkTo } from '../../shared/protocol/socket-auth.ts';
import type { Options } from '../app/options.ts';
import { startOrJoin } from '../app/start-or-join.ts';
import { stopRequest } from './stop-request.ts';

/**
 * Keeps V8's heap near what is alive. A round lasts too long to die young, so a larger young generation saves little
 * work, and by default dead rounds may fill three times the live heap before they are collected.
 * Call it after the start, because Node's own modules load more slowly once any flag has changed.
 */
function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=100');
}

export async function serve(options: Options): Promise<void> {
  const stopped = stopRequest();
  let { address, own } = await startOrJoin(options);
  if (address.passing) console.error('Waiting for the "muster" command that holds the data folder to end.');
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
