// One connection to a server. This file is imported on first use, and the SDK with it.
import { mkdirSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  Client,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { version } from '../../../../package.json';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { timeoutSignal } from '../../../../shared/util/clock.ts';
import { unlessAborted } from '../../../platform/unless-aborted.ts';
import { type Account, NEEDS_SIGN_IN } from '../sign-in/account.ts';
import { fetchAs } from '../sign-in/oauth.ts';
import { faultOf, isUnreachable } from './faults.ts';
import type { GivenOffer } from './offer.ts';
import { type Answer, type Caller, LONGEST_TIMEOUT_MS, listAll, Requests } from './requests.ts';
import { processTransport } from './stdio.ts';

/** `npx` may have to download the server first. */
const START_SECONDS = 120;
const DEFAULT_CALL_SECONDS = 25;
/** A server takes a moment to put its roots into effect, and does not say when it has. */
const ROOTS_SETTLE_MS = 150;

export interface Session {
  /** Undefined if the server has forgotten this session, and so did not act on the request. */
  request(method: string, params: Answer, caller: Caller): Promise<Answer | undefined>;
}

/** A server as it is started: with its variables filled in. */
export interface Target {
  entry: McpEntry;
  /** The folder that it is told to work in. */
  root?: string;
  /** Where a plugin's server keeps its data. */
  ownFolder?: string;
  account?: Account;
}

interface Options {
  secrets(): readonly string[];
  /** Closes the session. */
  signal: AbortSignal;
  onOffer(offer: GivenOffer): void;
  /** The session takes no more requests. */
  onEnd(fault?: string): void;
}

type Link = Transport & { fault?: string };

/** Tries streamable HTTP first, and then the older SSE transport, as the specification advises. */
export async function openSession(target: Target, options: Options): Promise<Session> {
  const { entry, ownFolder, account } = target;
  options.signal.throwIfAborted();
  if (ownFolder) mkdirSync(ownFolder, { recursive: true });
  if (!entry.url) return openOver(processTransport(entry, options.secrets), target, options);
  if (!URL.canParse(entry.url))
    throw new Error('Its address is not valid once its variables are filled in. Check their values');

  const url = new URL(entry.url);
  function overHttp(Kind: typeof StreamableHTTPClientTransport | typeof SSEClientTransport): Promise<Session> {
    const onRefused = (): void => {
      transport.fault = NEEDS_SIGN_IN;
    };
    const fetch = account && fetchAs(account, onRefused);
    const transport: Link = new Kind(url, { requestInit: { headers: entry.headers }, fetch });
    return openOver(transport, target, options);
  }
  return overHttp(StreamableHTTPClientTransport).catch((error: Error) => {
    const mayBeOlder = error.cause instanceof SdkHttpError && [400, 404, 405].includes(error.cause.status);
    if (!mayBeOlder) throw error;
    return overHttp(SSEClientTransport).catch((second: Error) => {
      throw second.message === NEEDS_SIGN_IN ? second : error;
    });
  });
}

async function openOver(transport: Link, { entry, root }: Target, options: Options): Promise<Session> {
  const { signal, onOffer, onEnd } = options;
  const capabilities = { elicitation: { form: {}, url: {} }, ...(root && { roots: {} }) };
  const client = new Client({ name: 'muster', version }, { capabilities });
  const requests = new Requests(client);
  const close = (): void => void client.close().catch(() => {});
  signal.addEventListener('abort', close);

  let rootsSettled: Promise<void> | undefined;
  if (root)
    client.setRequestHandler('roots/list', () => {
      rootsSettled = sleep(ROOTS_SETTLE_MS);
      return { roots: [{ uri: pathToFileURL(root).href, name: basename(root) }] };
    });
  client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) => requests.elicit(params, mcpReq.signal));

  function explain(cause: unknown): Error {
    return new Error(transport.fault ?? (signal.aborted ? 'It was stopped or restarted' : faultOf(cause)), { cause });
  }

  async function readOffer(): Promise<void> {
    const has = client.getServerCapabilities() ?? {};
    const list = async (kind: 'tools' | 'prompts'): Promise<unknown[]> =>
      has[kind] ? listAll(kind, (page) => requests.send(`${kind}/list`, page, START_SECONDS, { signal })) : [];
    // Some servers announce prompts and cannot list them, which must not cost their tools.
    const [tools, prompts] = await Promise.all([list('tools'), list('prompts').catch(() => [])]);
    onOffer({ instructions: client.getInstructions(), tools, prompts, hasResources: Boolean(has.resources) });
  }

  const late = timeoutSignal(START_SECONDS * 1000);
  try {
    const connecting = client.connect(transport, { timeout: LONGEST_TIMEOUT_MS });
    await unlessAborted(connecting, AbortSignal.any([signal, late]));
    const first = readOffer();
    // Readings take turns, so the last is of the server as it is now.
    let readings = first;
    const readAgain = (): void => {
      readings = readings.then(readOffer).catch(() => {});
    };
    client.setNotificationHandler('notifications/tools/list_changed', readAgain);
    client.setNotificationHandler('notifications/prompts/list_changed', readAgain);
    await first;
  } catch (error) {
    close();
    throw late.aborted ? new Error(`It gave no answer within ${START_SECONDS} s`) : explain(error);
  }
  client.onclose = () => onEnd(transport.fault);

  let isEnded = false;
  // The specification says 404, and many servers say 400.
  const isUnknownSession = (error: unknown): boolean =>
    error instanceof SdkHttpError && transport.sessionId !== undefined && [400, 404].includes(error.status);
  function lose(): void {
    if (requests.count > 0) transport.fault ??= 'It went away during a call';
    close();
  }

  client.onerror = (error) => {
    // Over the older transport, a session lasts only as long as its stream.
    if (error instanceof SseError) lose();
    // When the stream of an answer breaks, the SDK lets the call wait out its time, even if the server is gone.
    else if (requests.count > 0 && error.message.startsWith('SSE stream disconnected'))
      client.ping().catch((fault: unknown) => (isUnreachable(fault) || isUnknownSession(fault)) && lose());
  };

  return {
    async request(method, params, caller) {
      try {
        await rootsSettled;
        return await requests.send(method, params, entry.timeoutSeconds ?? DEFAULT_CALL_SECONDS, caller);
      } catch (error) {
        caller.signal.throwIfAborted();
        if (isUnknownSession(error) || isUnreachable(error) || transport.fault) {
          isEnded = true;
          onEnd(isUnknownSession(error) ? undefined : explain(error).message);
        }
        if (isUnknownSession(error)) return undefined;
        throw explain(error);
      } finally {
        // Closing sooner would fail the other calls before each has had its own answer.
        if (isEnded && requests.count === 0) close();
      }
    },
  };
}
