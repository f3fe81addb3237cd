// One connection to a server. Only this file, faults.ts and stdio.ts use the SDK, so that it loads on first use.
import {
  type CallToolResult,
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import type { McpEntry } from '../../../shared/api/mcp.ts';
import { countDown } from '../../../shared/util/clock.ts';
import { faultOf, isUnreachable } from './faults.ts';
import { processTransport } from './stdio.ts';
import type { RemoteTool } from './tool-cache.ts';

/** `npx` may have to download the server first. */
const START_SECONDS = 120;
const DEFAULT_CALL_SECONDS = 25;

export interface Session {
  /** Undefined if the server has forgotten this session, and so did not run the call. */
  call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult | undefined>;
}

interface Options {
  secrets(): readonly string[];
  /** Closes the session. */
  signal: AbortSignal;
  onTools(tools: RemoteTool[]): void;
  /** The session takes no more calls. */
  onEnd(fault?: string): void;
}

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Gives a request `seconds` of running time. The SDK's own timeout would also count a laptop's sleep. */
async function withTimeout<Result>(
  seconds: number,
  request: (options: { signal: AbortSignal; timeout: number }) => Promise<Result>,
): Promise<Result> {
  const late = new AbortController();
  const countdown = countDown(seconds * 1000, () => late.abort());
  try {
    return await request({ signal: late.signal, timeout: LONGEST_TIMEOUT_MS });
  } catch (error) {
    throw late.signal.aborted ? new Error(`It gave no answer within ${seconds} s`) : error;
  } finally {
    countdown.cancel();
  }
}

export async function openSession(entry: McpEntry, { secrets, signal, onTools, onEnd }: Options): Promise<Session> {
  signal.throwIfAborted();
  if (entry.url && !URL.canParse(entry.url))
    throw new Error('Its address is not valid once its variables are filled in. Check their values');
  const transport: Transport & { fault?: string } = entry.url
    ? new StreamableHTTPClientTransport(new URL(entry.url), { requestInit: { headers: entry.headers } })
    : processTransport(entry, secrets);
  const client = new Client(
    { name: 'muster', version },
    { listChanged: { tools: { onChanged: (_, tools) => tools && onTools(tools) } } },
  );
  const close = (): void => void client.close().catch(() => {});
  signal.addEventListener('abort', close);

  function explain(error: unknown): Error {
    if (transport.fault) return new Error(transport.fault);
    if (signal.aborted) return new Error('It was stopped or restarted');
    return new Error(faultOf(error));
  }

  try {
    await withTimeout(START_SECONDS, (limit) => client.connect(transport, limit));
    const { tools } = client.getServerCapabilities()?.tools
      ? await withTimeout(START_SECONDS, (limit) => client.listTools(undefined, limit))
      : { tools: [] };
    onTools(tools);
  } catch (error) {
    close();
    throw explain(error);
  }
  client.onclose = () => onEnd(transport.fault);

  const seconds = entry.timeoutSeconds ?? DEFAULT_CALL_SECONDS;
  let calls = 0;
  let isEnded = false;
  // The specification says 404, and many servers say 400.
  const isUnknownSession = (error: unknown): boolean =>
    error instanceof SdkHttpError && transport.sessionId !== undefined && [400, 404].includes(error.status);

  // When the stream of an answer breaks, the SDK lets the call wait out its time, even if the server is gone.
  client.onerror = (error) => {
    if (!entry.url || calls === 0 || !error.message.startsWith('SSE stream disconnected')) return;
    client.ping().catch((fault: unknown) => {
      if (!isUnreachable(fault) && !isUnknownSession(fault)) return;
      transport.fault = 'It went away during a call';
      close();
    });
  };

  return {
    async call(name, args, cancel) {
      calls++;
      try {
        return await withTimeout(seconds, (limit) =>
          client.callTool({ name, arguments: args }, { ...limit, signal: AbortSignal.any([cancel, limit.signal]) }),
        );
      } catch (error) {
        cancel.throwIfAborted();
        if (isUnknownSession(error) || isUnreachable(error)) {
          isEnded = true;
          onEnd(isUnknownSession(error) ? undefined : explain(error).message);
        }
        if (isUnknownSession(error)) return undefined;
        throw explain(error);
      } finally {
        // Close only after the last call, so that the others still get their answers.
        if (--calls === 0 && isEnded) close();
      }
    },
  };
}
