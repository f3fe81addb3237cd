import { type Options, startOrJoin, stopRequest } from './claim.ts';

export async function serve(options: Options): Promise<void> {
  const stopped = stopRequest();
  const { address, own } = await startOrJoin(options);
  const link = `${address.url}/#token=${encodeURIComponent(address.token)}`;
  if (!own) {
    console.error(
      `Muster already runs on ${options.data}. This link opens that server, with its settings, on this workspace.`,
    );
    console.log(`Muster is ready: ${link}&workspace=${encodeURIComponent(options.workspace)}`);
    return;
  }
  console.log(`Muster is ready: ${link}`);
  await Promise.race([own.recover(), stopped]);
  // SIGTERM comes from a supervisor, which will start Muster again. The others come from a person who is leaving.
  await own.close((await stopped) === 'SIGTERM' ? undefined : 'Muster was shut down.');
}
