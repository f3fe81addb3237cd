// Drives one member's agent. A prompt lasts for many rounds: each ends at the agent's next call, and the next goes on from there.
import type { PromptResponse } from '@agentclientprotocol/sdk/unstable';
import { PERMISSION_MODES, type PermissionMode } from '../../../shared/protocol/names.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import { type Driver, ModelError, type ModelReply } from '../../team/ports.ts';
import { removeFolder } from '../../workspace/files/remove-folder.ts';
import { createCommandLimits } from '../commands/limits/limits.ts';
import { bookmarkIn, processKey, type Request, replayOf } from './bookmark.ts';
import { ownTool } from './follow.ts';
import { Messenger } from './messenger.ts';
import { folderOf } from './process/launch.ts';
import { type Listener, type Session, startSession } from './process/session.ts';
import { BROKEN_OFF, OWN, Prompt } from './prompt.ts';
import { takeRound } from './round.ts';
import type { Terms } from './terms.ts';
import { Meter } from './usage.ts';
import { createWriteAccess } from './write-access.ts';

/** Agents give up on an MCP call after a minute. Before that, the prompt is cancelled, and the result comes in the next. */
const LONGEST_CALL_MS = 45_000;

interface Running {
  session: Session;
  key: string;
  meter: Meter;
  messenger: Messenger;
}

export class Member {
  private running?: Running;
  private prompt?: Prompt;
  private terms?: Terms;
  /** For the agent's next prompt, or next result from the team's tools. */
  private readonly notes = new Set<string>();
  private readonly inOrder = keyedMutex();
  private readonly access: ReturnType<typeof createWriteAccess>;
  /** The process is to end after the round that is under way, which so must not give it a prompt. */
  private isEnding = false;
  private timer?: NodeJS.Timeout;

  constructor(private readonly host: Host) {
    this.access = createWriteAccess(host, (text) => this.notes.add(text));
  }

  driverOn(terms: Terms): Driver {
    return {
      stream: (request, onDelta, signal) => {
        const cancel = (): void => this.prompt?.cancel();
        signal.addEventListener('abort', cancel);
        return this.inOrder(() => this.round(terms, request, onDelta, signal)).finally(() =>
          signal.removeEventListener('abort', cancel),
        );
      },
      ownTool: ({ providerId, tool }) => {
        if (!providerId.startsWith(OWN)) return undefined;
        const { host, prompt } = this;
        const call = prompt?.taken.find(({ id }) => id === providerId);
        const letWrite = (epoch: number) => this.letWrite(terms, epoch);
        return ownTool(tool, prompt && call?.type === 'own' ? { host, prompt, call, letWrite } : undefined);
      },
      isDeaf: () => {
        const [call] = this.prompt && !this.prompt.isCancelled ? this.prompt.taken : [];
        return call?.type === 'own' && call.stage === 'over';
      },
    };
  }

  follow(epoch: number): void {
    this.access.follow(epoch).catch(log.error);
  }

  /** Whether its sandbox allows more than `mode` does. An agent that never asks would use that for its next call. */
  exceeds(mode: PermissionMode): boolean {
    const given = this.terms?.scope.permissions;
    if (!given || (given === 'auto' && mode === 'workspace')) return false;
    return PERMISSION_MODES.indexOf(given) > PERMISSION_MODES.indexOf(mode);
  }

  /** Ends the agent's work on its prompt, if it has one. */
  halt(): void {
    const { prompt } = this;
    if (!prompt) return;
    prompt.cancel();
    this.inOrder(() => (this.prompt === prompt ? this.rest() : undefined)).catch(log.error);
  }

  /** Ends the process. Its session can be loaded again. */
  end(): Promise<void> {
    this.prompt?.cancel();
    this.isEnding = true;
    return this.inOrder(() => {
      this.isEnding = false;
      return this.endProcess();
    }).catch(log.error);
  }

  /** Also removes all that the agent has kept in its home folder. */
  forget(): Promise<void> {
    void this.end();
    this.notes.clear();
    const { host, terms } = this;
    return this.inOrder(async () => terms && removeFolder(folderOf(host, terms.scope))).catch(log.error);
  }

  private async round(
    terms: Terms,
    request: Request,
    onDelta: Parameters<Driver['stream']>[1],
    signal: AbortSignal,
  ): Promise<ModelReply> {
    signal.throwIfAborted();
    this.terms = terms;
    this.setTimer();
    try {
      const { ending, isCancelled } = this.prompt ?? {};
      if (ending && 'error' in ending && !isCancelled) throw ending.error;
      const running = await this.ready(terms, request, signal);
      const audience = { onDelta, signal, secrets: this.host.secrets(), workspace: terms.scope.workspace };
      let prompt = await this.tell(running, terms, request, signal);
      let { calls, hasText } = await takeRound(prompt, audience);
      // Some agents end their turn at a refusal, whose reason the protocol has no place for.
      if (calls.length === 0 && !hasText && running.messenger.hasUnexplained) {
        this.prompt = undefined;
        prompt = await this.tell(running, terms, request, signal);
        ({ calls } = await takeRound(prompt, audience));
      }
      const { session, meter } = running;
      const replay = replayOf({ session: session.id, cost: meter.cost }, terms, request);
      const priced = (usage?: Usage) => (usage && terms.agent.entry.prices ? { ...usage, usd: undefined } : usage);
      if (calls.length > 0) {
        if (prompt.taken[0]?.type === 'team') await this.awaitTeam(prompt, terms);
        return { calls, cutOff: false, usage: priced(meter.takeRound()), replay };
      }
      const { stopReason, usage } = responseTo(prompt, terms);
      await this.rest();
      return { calls, cutOff: stopReason !== 'end_turn', usage: priced(meter.takeLast(usage)), replay };
    } catch (error) {
      // After an interrupt the process stays ready for the next prompt, unless there is none to `halt`.
      if (!signal.aborted) await this.endProcess();
      else if (!this.prompt) await this.rest();
      throw error;
    }
  }

  /** A process that fits the request, with the access that it has during a turn. */
  private async ready(terms: Terms, request: Request, signal: AbortSignal): Promise<Running> {
    const { access } = this;
    const writesFreely = terms.writes === 'in-turn';
    const key = processKey(terms, request);
    const fits = (running: Running) =>
      running.key === key && !running.session.signal.aborted && running.messenger.fits(request);
    if (this.running && !fits(this.running)) await this.endProcess();
    const hasNotWaited = this.prompt && this.prompt.taken[0]?.type !== 'team';
    if (this.running && (writesFreely ? access.isHeldBy(this.running.session) : hasNotWaited)) return this.running;

    const { readable } = await access.open(terms, request.epoch);
    if (!this.running || !(await this.running.session.isCurrent())) {
      // A start takes seconds, in which only others can change the workspace.
      await this.endProcess();
      this.running = { key, ...(await this.start({ ...terms, scope: { ...terms.scope, readable } }, request, signal)) };
      if (writesFreely) await access.open(terms, request.epoch);
    }
    await (writesFreely ? access.grant(this.running.session) : access.close());
    return this.running;
  }

  private async start(terms: Terms, request: Request, signal: AbortSignal): Promise<Omit<Running, 'key'>> {
    const { host } = this;
    const { isSandboxed, scope } = terms;
    // Nobody knows how much of such a session is left.
    const bookmark = terms.agent.spec.forgetsCancelled ? undefined : bookmarkIn(terms, request);
    // What the agent has kept may be from after the point that the conversation was rewound to.
    if (!bookmark) await removeFolder(folderOf(host, scope));
    const opening = { tools: request.tools, earlier: bookmark?.session, signal };
    const session = await startSession(host, terms, opening, this.listenerOn(terms));
    const overLimit = (reason: string): void => session.abort(new ModelError('fatal', reason));
    const unwatch = host
      .use(createCommandLimits)
      .watch(session.pid, isSandboxed ? scope.conversation : undefined, overLimit);
    session.signal.addEventListener('abort', () => void unwatch());
    const loaded = session.isLoaded ? bookmark : undefined;
    return { session, meter: new Meter(loaded?.cost), messenger: new Messenger(this.notes, loaded?.heard) };
  }

  /** Outside its calls, a host that an agent reaches for is for its telemetry or the like, and nobody is asked or told. */
  private listenerOn({ isOnline }: Terms): Listener {
    return {
      onUpdate: (update) => this.prompt?.update(update),
      onPermission: async (call) => this.prompt?.askPermission(call),
      onTeamCall: async (tool, args, signal) =>
        this.prompt?.isOpen ? this.prompt.callTeam(tool, args, signal) : BROKEN_OFF,
      note: (text) => void (this.prompt?.running.length && this.notes.add(text)),
      consent: async (action) => {
        const context = isOnline ? await this.prompt?.currentContext() : undefined;
        if (!context) throw new Refusal('forbidden', 'This host is not among those of the agent.');
        await context.consent(action);
      },
    };
  }

  /** Gives the agent what is new in the history: as the results that it waits for, or else in a new prompt. */
  private async tell(running: Running, terms: Terms, request: Request, signal: AbortSignal): Promise<Prompt> {
    const { session, meter, messenger } = running;
    if (this.prompt && messenger.carryOn(this.prompt, request)) return this.prompt;
    this.prompt?.cancel();
    await this.prompt?.ended;
    signal.throwIfAborted();
    if (this.isEnding) throw new ModelError('temporary', `${terms.agent.spec.title} has to be started again.`);
    if (session.signal.aborted)
      throw new ModelError('temporary', `${terms.agent.spec.title} did not stop when it was told to, and was ended.`);
    const blocks = messenger.nextPrompt(request, terms, session.takesImages);
    const prompt = new Prompt(session, blocks, { terms, meter, tools: request.tools.map(({ name }) => name) });
    if (terms.agent.spec.forgetsCancelled) void prompt.ended.then(() => prompt.wasBrokenOff && messenger.takeBack());
    this.prompt = prompt;
    return prompt;
  }

  private async letWrite(terms: Terms, epoch: number): Promise<() => Promise<void>> {
    const session = this.running?.session;
    if (terms.writes === 'in-turn' || terms.writes === 'never' || !session) return async () => {};
    await this.access.open(terms, epoch);
    await this.access.grant(session);
    return () => this.access.close();
  }

  /** The agent now waits for the team's tools, so what it has changed is recorded before anyone else looks. */
  private async awaitTeam(prompt: Prompt, { agent }: Terms): Promise<void> {
    if (prompt.running.length === 0) await this.access.close(true);
    const idleMs = agent.timeouts.idle * 1000;
    this.setTimer([Math.min(LONGEST_CALL_MS, idleMs), () => this.halt()]);
  }

  /** Leaves the process idle. */
  private async rest(): Promise<void> {
    await this.prompt?.ended;
    this.prompt = undefined;
    await this.access.close();
    if (this.running && this.terms) this.setTimer([this.terms.agent.timeouts.idle * 1000, () => void this.end()]);
  }

  private async endProcess(): Promise<void> {
    const { running, prompt } = this;
    this.setTimer();
    // This lets the agent store its session whole.
    prompt?.cancel();
    await prompt?.ended;
    [this.running, this.prompt] = [undefined, undefined];
    await running?.session.end();
    await this.access.close();
  }

  /** Replaces what is due if no round comes first. */
  private setTimer(due?: [milliseconds: number, action: () => void]): void {
    clearTimeout(this.timer);
    this.timer = due && setTimeout(due[1], due[0]).unref();
  }
}

function responseTo({ ending }: Prompt, { agent }: Terms): PromptResponse {
  if (!ending || 'error' in ending) throw ending?.error;
  const { stopReason } = ending.response;
  if (stopReason === 'refusal') throw new ModelError('fatal', `${agent.spec.title} refused to go on.`);
  if (stopReason === 'cancelled') throw new ModelError('temporary', `${agent.spec.title} broke off its turn.`);
  return ending.response;
}
