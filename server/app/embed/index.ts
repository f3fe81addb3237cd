// `muster-team`: the server, inside another program.
import WebSocket from 'ws';
import { Client } from '../../../shared/client/client.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { linkTo } from '../../../shared/protocol/socket-auth.ts';
import { startOrJoin } from '../start-or-join.ts';
import { createAdditions } from './additions.ts';
import type * as api from './api.ts';
import { checkOptions } from './check-options.ts';

export { defineTool, RunError } from './api.ts';

export const createMuster: typeof api.createMuster = async (options) => {
  const { own } = await startOrJoin({ ...checkOptions(options), extend: (host) => createAdditions(host, options) });
  // That server has neither this program's tools nor its guardrails.
  if (!own) throw new Refusal('conflict', `Another Muster holds ${options.data}. Close it, or choose another folder.`);
  await own.recover().catch(async (error: unknown) => {
    await own.close();
    throw error;
  });

  const { url, publicUrl = url, token } = own;
  const client = new Client({ url, token, WebSocket });
  let closing: Promise<void> | undefined;
  return {
    url,
    token,
    link: linkTo(publicUrl, token),
    client,
    run: (text, runOptions) => client.run(text, runOptions),
    close() {
      client.close(new Refusal('disconnected', 'Muster was shut down.'));
      closing ??= own.close('Muster was shut down.');
      return closing;
    },
  };
};
