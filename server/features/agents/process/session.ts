// One process of an agent, with one session in it.
import type { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk/unstable';
import { version } from '../../../../package.json';
import { countDown } from '../../../../shared/util/clock.ts';
import { clip } from '../../../../shared/util/text.ts';
import type { Host } from '../../../app/feature.ts';
import { killShell, type Shell } from '../../../platform/processes/processes.ts';
import { redact } from '../../../platform/secrets/secrets.ts';
import { unlessAborted } from '../../../platform/unless-aborted.ts';
import { ModelError } from '../../../team/ports.ts';
import type { ToolSpec } from '../../../team/tool.ts';
import type { Client } from '../../../workspace/sandbox/network/proxy.ts';
import { type CallTool, startTeamServer } from '../team-server.ts';
import { specOf, type Terms } from '../terms.ts';
import { type Failure, failureOf } from './failures.ts';
import { type Launched, launch } from './launch.ts';
import { guardProjectSettings } from './project-settings.ts';
import { wireTo } from './wire.ts';

const START_SECONDS = 120;
const KEPT_OF_STDERR = 4000;
const KEPT_NOTES = 5;
/** The supervisor kills what is left after one second, unless the agent has stopped it. */
const KILL_AFTER_MS = 2000;

export interface Listener extends Client {
  onUpdate(update: unknown): void;
  /** Resolves with whether the call may go ahead, or with nothing if its prompt was cancelled. */
  onPermission(call: unknown): Promise<boolean | undefined>;
  onTeamCall: CallTool;
}

type Cause = Failure extends infer Each ? (Each extends Failure ? Omit<Each, 'stderr' | 'notes'> : never) : never;

export type Session = Awaited<ReturnType<typeof startSession>>;

function outcomeOf(isAllowed: boolean | undefined, options: acp.PermissionOption[]): acp.RequestPermissionOutcome {
  // Never "always": the agent would then stop asking, and each request is judged anew.
  const option = options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
  return option && isAllowed !== undefined
    ? { outcome: 'selected', optionId: option.optionId }
    : { outcome: 'cancelled' };
}

function objectionTo(session: acp.LoadSessionResponse | null, { spec }: Terms['agent']): string | undefined {
  const model = session?.configOptions?.find(({ category }) => category === 'model')?.currentValue;
  return typeof model === 'string' ? spec.objectTo?.(model, spec.env ?? {}) : undefined;
}

/** Loads the session `earlier` if the agent can, and otherwise begins a new one. `signal` gives up starting. */
export async function startSession(
  host: Host,
  terms: Terms,
  { tools, earlier, signal }: { tools: readonly ToolSpec[]; earlier?: string; signal: AbortSignal },
  listener: Listener,
) {
  const { agent, scope } = terms;
  const server = await startTeamServer(tools, listener.onTeamCall);
  let notes: string[] = [];
  const client: Client = {
    consent: listener.consent,
    note: (text) => {
      notes = [...new Set([...notes, text])].slice(-KEPT_NOTES);
      listener.note(text);
    },
  };
  /** Aborts, with the error to report, when the process can no longer be used. */
  const life = new AbortController();
  async function start(): Promise<Launched> {
    guardProjectSettings(host, terms, life);
    return launch(host, terms, server.host, client);
  }
  const { child, ended, ...residence } = await start().catch((error: unknown) => {
    life.abort(error);
    server.close();
    throw error;
  });
  let stderr = '';
  let sessionId: string | undefined;

  const clean = (text: string): string => redact(text, host.secrets());
  function errorOf(cause: Cause): Error {
    const error = failureOf({ ...cause, stderr: clean(stderr), notes }, agent);
    error.message = clean(error.message);
    return error;
  }
  const fail = (cause: Cause): void => life.abort(errorOf(cause));
  async function end(): Promise<void> {
    life.abort(new ModelError('temporary', `The process of ${agent.spec.title} was ended.`));
    await ended;
  }

  for (const stream of child.stdio) stream?.on('error', () => {});
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_OF_STDERR)));
  child.on('exit', () => child.stdio[3]?.destroy());
  child.on('close', (code, name) => fail({ kind: 'died', exit: name ?? code ?? '', wasStarting: !sessionId }));
  const connection = acp
    .client({ name: 'muster' })
    .onRequest('session/request_permission', async ({ params: { toolCall, options } }) => ({
      outcome: outcomeOf(await listener.onPermission(toolCall), options),
    }))
    .connect(
      wireTo(child.stdin as Writable, child.stdout as Readable, {
        // Until there is a session, they only replay its history.
        onUpdate: (params) => void (params.sessionId === sessionId && listener.onUpdate(params.update)),
        onGarbled: (line) => fail({ kind: 'garbled', line: clip(clean(line.slice(0, KEPT_OF_STDERR)), 200) }),
      }),
    );
  function stop(): void {
    server.close();
    connection.close();
    for (const stream of [child.stdin, ...child.stdio.slice(3)]) stream?.destroy();
    const deadline = countDown(KILL_AFTER_MS, () => {
      killShell(child as Shell);
      for (const stream of child.stdio) stream?.destroy();
    });
    void ended.then(deadline.cancel);
  }
  if (life.signal.aborted) stop();
  else life.signal.addEventListener('abort', stop);

  const answerTo = <Result>(request: Promise<Result>): Promise<Result> =>
    unlessAborted(request, life.signal).catch((error: unknown) => {
      life.signal.throwIfAborted();
      throw error instanceof acp.RequestError ? errorOf({ kind: 'refused', error }) : error;
    });

  async function open() {
    const { agentCapabilities: can = {} } = await connection.agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
      clientInfo: { name: 'muster', version },
    });
    const params = { cwd: scope.workspace, mcpServers: [server.entry], _meta: specOf(terms).meta };
    const load = (sessionId: string) =>
      connection.agent.request<acp.LoadSessionResponse>('session/load', { ...params, sessionId }).then(
        (loaded) => (objectionTo(loaded, agent) ? undefined : sessionId),
        () => undefined,
      );
    async function begin(): Promise<string> {
      const begun = await connection.agent.request<acp.NewSessionResponse>('session/new', params);
      const objection = objectionTo(begun, agent);
      if (objection) throw new ModelError('fatal', objection, { refused: true });
      return begun.sessionId;
    }
    const loaded = earlier && can.loadSession ? await load(earlier) : undefined;
    const id = loaded ?? (await begin());
    if (agent.spec.mode) await connection.agent.request('session/set_mode', { sessionId: id, modeId: agent.spec.mode });
    sessionId = id;
    return { id, isLoaded: loaded !== undefined, takesImages: Boolean(can.promptCapabilities?.image) };
  }

  const seconds = Math.min(START_SECONDS, agent.timeouts.silence);
  const deadline = countDown(seconds * 1000, () => fail({ kind: 'hung', seconds }));
  const opened = await unlessAborted(answerTo(open()), signal)
    .catch(async (error: unknown) => {
      await end();
      throw error;
    })
    .finally(deadline.cancel);

  return {
    ...opened,
    ...residence,
    pid: child.pid as number,
    signal: life.signal,
    fail,
    /** Ends the process for a reason that is to be reported. */
    abort: (error: Error): void => life.abort(error),
    end,
    prompt: (prompt: acp.ContentBlock[]): Promise<acp.PromptResponse> =>
      answerTo(connection.agent.request('session/prompt', { sessionId: opened.id, prompt })),
    cancel: (): void => void connection.agent.notify('session/cancel', { sessionId: opened.id }).catch(() => {}),
  };
}
