import type { ServerContext } from '@modelcontextprotocol/server';
import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { logLine } from '../../../shared/transcript/log-line.ts';

/** Clients give up on a silent call, and a model or a command can be silent for minutes. */
const REPEAT_MS = 10_000;

/** Progress notifications for one call, if its client asked for them. */
export function reportProgress({
  mcpReq,
}: ServerContext): { onEvent(event: TeamEvent): void; end(): void } | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  let message = 'Starting';
  function send(): void {
    if (mcpReq.signal.aborted) return;
    // It fails only when the client has left, which ends the work too.
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } })
      .catch(() => {});
  }
  const repeat = setInterval(send, REPEAT_MS);
  return {
    onEvent(event) {
      const line = logLine(event);
      if (!line) return;
      message = line;
      send();
    },
    end: () => clearInterval(repeat),
  };
}
