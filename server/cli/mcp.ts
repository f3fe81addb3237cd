import type { Options } from '../app/options.ts';
import { onDemandServer } from './on-demand-server.ts';
import { withProtocolOutput } from './protocol-output.ts';
import { stopRequest } from './stop-request.ts';

/** `muster mcp` offers the team over stdio, until its client leaves. */
export function mcp(options: Options & { role?: string; model?: string }): Promise<void> {
  const { role, model, workspace, permissions } = options;
  return withProtocolOutput(async (output) => {
    const signalled = stopRequest();
    const { offerTeam } = await import('../api/mcp-server/server.ts');
    const { withClient, finished } = onDemandServer(options, signalled);
    await offerTeam({ visit: withClient, terms: { role, model, workspace, permissions }, output, stopped: signalled });
    await finished();
  });
}
