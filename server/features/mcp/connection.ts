// The connection to one server, which all agents share. It connects when it is needed, and again after a fault.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { McpEntry } from '../../../shared/api/mcp.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import type { Session } from './session.ts';
import { cacheTools, parseTools, type RemoteTool, readCachedTools } from './tool-cache.ts';

/** How long turns wait for a server whose tools are not known yet. */
const DISCOVERY_WAIT_MS = 4000;
const RETRY_MS = 30_000;

export class Connection {
  state: 'idle' | 'connecting' | 'connected' | 'failed' = 'idle';
  error?: string;
  /** Unknown until it has once connected. The array changes only when the tools do. */
  tools?: RemoteTool[];
  /** A turn has begun before its tools were known, so agents must be told when they arrive. */
  wasMissed = false;
  private current?: { session: Promise<Session>; abort: AbortController };
  private firstTry?: Promise<unknown>;
  private failedAt = -Infinity;

  /** `key` is a digest of the entry, and names its cached tools. */
  constructor(
    private readonly host: Host,
    private readonly key: string,
    private readonly entry: McpEntry,
  ) {
    this.tools = readCachedTools(host.dataFolder, key);
  }

  /** Asks the server for its tools if they are unknown. Only the first attempt is waited for, and briefly. */
  async discover(): Promise<void> {
    if (this.tools) return;
    if (performance.now() - this.failedAt > RETRY_MS) {
      const attempt = this.connect().catch(() => {});
      this.firstTry ??= Promise.race([attempt, sleep(DISCOVERY_WAIT_MS, undefined, { ref: false })]);
    }
    await this.firstTry;
    this.wasMissed ||= !this.tools;
  }

  connect(): Promise<Session> {
    if (this.current) return this.current.session;
    const abort = new AbortController();
    const isCurrent = () => this.current?.abort === abort;
    const onEnd = (fault?: string) => isCurrent() && this.ended(fault);
    const onTools = (tools: RemoteTool[]) => isCurrent() && this.learn(tools);
    const session = import('./session.ts').then(({ openSession }) =>
      openSession(this.entry, { secrets: this.host.secrets, signal: abort.signal, onTools, onEnd }),
    );
    session.then(
      () => isCurrent() && Object.assign(this, { state: 'connected', error: undefined }),
      (error: unknown) => onEnd(messageOf(error)),
    );
    this.current = { session, abort };
    this.state = 'connecting';
    return session;
  }

  /** `check` runs once the server's present tools are known, and may refuse the call. */
  async call(
    tool: string,
    args: Record<string, unknown>,
    signal: AbortSignal,
    check: () => void,
  ): Promise<CallToolResult> {
    const attempt = async () => {
      const session = await unlessAborted(this.connect(), signal);
      check();
      return session.call(tool, args, signal);
    };
    const result = (await attempt()) ?? (await attempt());
    if (!result) throw new Error('It refused the call, in a new session too');
    return result;
  }

  stop(): void {
    const abort = this.current?.abort;
    this.ended();
    abort?.abort();
  }

  private ended(fault?: string): void {
    this.current = undefined;
    this.state = fault ? 'failed' : 'idle';
    this.error = fault && clip(redact(fault, this.host.secrets()), 800);
    this.failedAt = fault ? performance.now() : -Infinity;
  }

  private learn(listed: RemoteTool[]): void {
    const secrets = this.host.secrets();
    const tools = parseTools(JSON.stringify(listed), (text) => redact(text, secrets));
    if (isDeepStrictEqual(tools, this.tools)) return;
    this.tools = tools;
    cacheTools(this.host.dataFolder, this.key, tools);
  }
}
