// One connection to a server. Only this file and stdio.ts use the SDK, so that it loads on first use.
import {
  type CallToolResult,
  Client,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { version } from '../../package.json';
import type { McpEntry } from '../../shared/api-mcp.ts';
import { messageOf } from '../../shared/text.ts';
import type { RemoteTool } from './remembered.ts';
import { processTransport } from './stdio.ts';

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

export async function openSession(entry: McpEntry, { secrets, signal, onTools, onEnd }: Options): Promise<Session> {
  signal.throwIfAborted();
  const transport: Transport & { fault?: string } = entry.url
    ? new StreamableHTTPClientTransport(new URL(entry.url), { requestInit: { headers: entry.headers } })
    : processTransport(entry, secrets);
  const client = new Client(
    { name: 'muster', version },
    { listChanged: { tools: { onChanged: (_, tools) => tools && onTools(tools) } } },
  );
  const close = (): void => void client.close().catch(() => {});
  signal.addEventListener('abort', close);

  function explain(error: unknown, seconds: number): Error {
    if (transport.fault) return new Error(transport.fault);
    if (signal.aborted) return new Error('It was stopped or restarted');
    if (error instanceof SdkHttpError) return new Error(`It answered HTTP ${error.status}. ${error.message}`);
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return new Error(`It gave no answer within ${seconds} s`);
    return new Error(isUnreachable(error) ? `It cannot be reached: ${messageOf(error.cause)}` : messageOf(error));
  }

  try {
    await client.connect(transport, { timeout: START_SECONDS * 1000 });
    const { tools } = client.getServerCapabilities()?.tools
      ? await client.listTools(undefined, { timeout: START_SECONDS * 1000 })
      : { tools: [] };
    onTools(tools);
  } catch (error) {
    close();
    throw explain(error, START_SECONDS);
  }
  client.onclose = () => onEnd(transport.fault);

  const seconds = entry.timeoutSeconds ?? DEFAULT_CALL_SECONDS;
  let calls = 0;
  let isSpent = false;
  // The specification says 404, and many servers say 400.
  const isForgotten = (error: unknown): boolean =>
    error instanceof SdkHttpError && transport.sessionId !== undefined && [400, 404].includes(error.status);

  // When the stream of an answer breaks, the SDK lets the call wait out its time, even if the server is gone.
  client.onerror = (error) => {
    if (!entry.url || calls === 0 || !error.message.startsWith('SSE stream disconnected')) return;
    client.ping().catch((fault: unknown) => {
      if (!isUnreachable(fault) && !isForgotten(fault)) return;
      transport.fault = 'It went away during a call';
      close();
    });
  };

  return {
    async call(name, args, cancel) {
      calls++;
      try {
        return await client.callTool({ name, arguments: args }, { signal: cancel, timeout: seconds * 1000 });
      } catch (error) {
        cancel.throwIfAborted();
        if (isForgotten(error) || isUnreachable(error)) {
          isSpent = true;
          onEnd(isForgotten(error) ? undefined : explain(error, seconds).message);
        }
        if (isForgotten(error)) return undefined;
        throw explain(error, seconds);
      } finally {
        // The calls beside this one must each hear their own answer.
        if (--calls === 0 && isSpent) close();
      }
    },
  };
}

const isUnreachable = (error: unknown): error is TypeError => error instanceof TypeError && error.cause !== undefined;
