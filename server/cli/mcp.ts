import { Writable } from 'node:stream';
import type { Options } from '../app/options.ts';
import { onDemandServer } from './on-demand-server.ts';
import { stopRequest } from './stop-request.ts';

/** `muster mcp` offers the team over stdio, until its client leaves. */
export async function mcp(options: Options & { role?: string; model?: string }): Promise<void> {
  const { role, model, workspace, permissions } = options;
  const { stdout, stderr } = process;
  // Whatever a library prints would break the protocol.
  const write = stdout.write.bind(stdout);
  const output = new Writable({ write: (chunk, _, done) => write(chunk, done) });
  stdout.write = stderr.write.bind(stderr);

  const signalled = stopRequest();
  const { offerTeam } = await import('../api/mcp-server/server.ts');
  const { withClient, finished } = onDemandServer(options, signalled);
  await offerTeam({ visit: withClient, terms: { role, model, workspace, permissions }, output, stopped: signalled });
  await finished();
  stdout.write = write;
}
