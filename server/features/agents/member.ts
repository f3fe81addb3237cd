// Drives one member's agent. A prompt lasts for many rounds: each ends at the agent's next call, and the next goes on from there.
// Whatever breaks a prompt off, be it an interrupt, a long wait or a crash, the next one tells the agent what it has missed.
import { createHash } from 'node:crypto';
import type { ContentBlock, PromptResponse } from '@agentclientprotocol/sdk/unstable';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Usage } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import { fromSystem } from '../../team/mail/envelope.ts';
import { type Driver, type Message, ModelError, type ModelReply } from '../../team/ports.ts';
import { removeFolder } from '../../workspace/files/remove-folder.ts';
import { createCommandLimits } from '../commands/limits/limits.ts';
import { accountOf, briefing } from './account.ts';
import { ownTool } from './follow.ts';
import { folderOf } from './launch.ts';
import { BROKEN_OFF, type Call, OWN, Prompt } from './prompt.ts';
import { takeRound } from './round.ts';
import { type Session, startSession } from './session.ts';
import type { Terms } from './terms.ts';
import { Meter } from './usage.ts';
import { createWriteAccess } from './write-access.ts';

/** Agents give up on an MCP call after a minute. Before that, the prompt is cancelled, and the result comes in the next. */
const LONGEST_CALL_MS = 45_000;

type Request = Parameters<Driver['stream']>[0];
/** Each reply in the journal says which session it came from. */
const Bookmark = z.object({ session: z.string(), cost: z.number().optional() });

const digest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

/** Sessions with the same stamp can go on from each other's replies. A rewind or a fork so begins a new one. */
const stampOf = ({ agent, scope }: Terms, { system, rewinds }: Request): string =>
  `acp ${digest(agent.name, scope.conversation, scope.agent, system, rewinds)}`;

/** All that a process is started with. */
const keyOf = (terms: Terms, request: Request): string => {
  const { agent, scope, isSandboxed, writes, isOnline } = terms;
  const tools = request.tools.map(({ name }) => name);
  return digest(
    stampOf(terms, request),
    agent.spec,
    scope.workspace,
    scope.skills,
    isSandboxed,
    writes,
    isOnline,
    tools,
  );
};

const imagesIn = (messages: readonly Message[]): { type: 'image'; mimeType: string; data: string }[] =>
  messages
    .flatMap((message) => (message.role === 'assistant' ? [] : (message.images ?? [])))
    .map(({ mediaType, data }) => ({ type: 'image', mimeType: mediaType, data }));

interface Running {
  session: Session;
  key: string;
  meter: Meter;
  /** The last message of the history that the session has been sent. */
  heard?: Message;
  /** The session was loaded, and others may have taken the member's turns since. */
  isResumed?: boolean;
}

export class Member {
  private running?: Running;
  private prompt?: Prompt;
  private terms?: Terms;
  /** For the agent's next prompt, or next result from the team's tools. */
  private readonly notes = new Set<string>();
  /** Its own calls that ended without its knowing how, such as those that were refused. */
  private unheard: Message[] = [];
  private readonly inOrder = keyedMutex();
  private readonly access: ReturnType<typeof createWriteAccess>;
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
    return this.inOrder(() => this.endProcess()).catch(log.error);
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
      if (calls.length === 0 && !hasText && this.unheard.length > 0) {
        this.prompt = undefined;
        prompt = await this.tell(running, terms, request, signal);
        ({ calls } = await takeRound(prompt, audience));
      }
      const { session, meter } = running;
      const replay = { for: stampOf(terms, request), data: { session: session.id, cost: meter.cost } };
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
    const key = keyOf(terms, request);
    const fits = ({ session, heard }: Running): boolean =>
      !session.signal.aborted && (!heard || request.messages.includes(heard));
    if (this.running && !(this.running.key === key && fits(this.running))) await this.endProcess();
    if (this.running && terms.writes === 'in-turn' && this.access.isHeldBy(this.running.session)) return this.running;

    const { readable } = await this.access.open(terms, request.epoch);
    if (this.running && !(await this.running.session.isCurrent())) {
      await this.endProcess();
      await this.access.open(terms, request.epoch);
    }
    this.running ??= { key, ...(await this.start({ ...terms, scope: { ...terms.scope, readable } }, request, signal)) };
    const { running } = this;
    await (terms.writes === 'in-turn' ? this.access.grant(running.session) : this.access.close());
    return running;
  }

  private async start(terms: Terms, request: Request, signal: AbortSignal): Promise<Omit<Running, 'key'>> {
    const { messages, tools } = request;
    const stamp = stampOf(terms, request);
    const index = messages.findLastIndex((message) => message.role === 'assistant' && message.replay?.for === stamp);
    const reply = messages[index];
    const bookmark = Bookmark.safeParse(reply?.role === 'assistant' && reply.replay?.data).data;
    // What the agent has kept may be from after the point that the conversation was rewound to.
    if (!bookmark) await removeFolder(folderOf(this.host, terms.scope));
    const session = await startSession(
      this.host,
      terms,
      { tools, earlier: bookmark?.session, signal },
      {
        onUpdate: (update) => this.prompt?.update(update),
        onPermission: async (call) => this.prompt?.askPermission(call),
        onTeamCall: async (tool, args, signal) =>
          this.prompt?.isOpen ? this.prompt.callTeam(tool, args, signal) : BROKEN_OFF,
        note: () => {},
        consent: async (action) => {
          const context = terms.isOnline ? await this.prompt?.currentContext() : undefined;
          if (!context) throw new Refusal('forbidden', 'This host is not among those of the agent.');
          await context.consent(action);
        },
      },
    );
    const { isSandboxed, scope } = terms;
    const unwatch = this.host
      .use(createCommandLimits)
      .watch(session.pid, isSandboxed ? scope.conversation : undefined, (reason) =>
        session.abort(new ModelError('fatal', reason)),
      );
    session.signal.addEventListener('abort', () => void unwatch());
    const meter = new Meter();
    if (!session.isLoaded) return { session, meter };
    meter.cost = bookmark?.cost;
    return { session, meter, heard: messages[index - 1], isResumed: true };
  }

  /** Gives the agent what is new in the history: as the results that it waits for, or else in a new prompt. */
  private async tell(running: Running, terms: Terms, request: Request, signal: AbortSignal): Promise<Prompt> {
    const { messages, system, tools } = request;
    const { session, meter, heard, isResumed } = running;
    const news = messages.slice(heard ? messages.lastIndexOf(heard) + 1 : 0);
    const current = this.prompt;
    const resultOf = ({ id }: Call) => news.find((message) => message.role === 'tool' && message.providerId === id);
    const mail = news.filter(({ role }) => role === 'user');
    const markHeard = (): void => void Object.assign(running, { heard: messages.at(-1), isResumed: false });

    const calls = current && !current.isCancelled ? current.taken : [];
    const waits = (call: Call) => call.type === 'team' && !call.signal.aborted && !current?.ending;
    if (
      current &&
      calls.length > 0 &&
      calls.every((call) => waits(call) && resultOf(call)) &&
      !(request.urgent && mail.length > 0)
    ) {
      const extra = [...this.takeNotes(), ...mail];
      for (const call of calls)
        if (call.type === 'team') call.answer(toolResultOf([resultOf(call) as Message, ...extra.splice(0)]));
      markHeard();
      return current;
    }
    const [own] = calls;
    const hasComment = news.some(({ text }) => text.includes('Their comment: '));
    if (current && own?.type === 'own' && own.stage === 'over' && mail.length === 0 && (own.isHeard || !hasComment)) {
      if (!own.isHeard) this.unheard.push(...news);
      markHeard();
      return current;
    }

    current?.cancel();
    await current?.ended;
    signal.throwIfAborted();
    if (session.signal.aborted) {
      await this.endProcess();
      throw new ModelError('temporary', `${terms.agent.spec.title} did not stop when it was told to, and was ended.`);
    }
    // A session knows its own last reply, which is repeated only to say which calls the results belong to.
    const needsResults = news.some(({ role }) => role === 'tool') && !(own?.type === 'own' && own.isHeard);
    const isWhole = !heard || needsResults || (isResumed && news.length > 2);
    const told = [...this.unheard.splice(0), ...(isWhole ? news : mail)];
    const text = [heard ? '' : briefing(system, terms), ...this.takeNotes().map((note) => note.text), accountOf(told)];
    const blocks: ContentBlock[] = [
      { type: 'text', text: text.filter(Boolean).join('\n\n') || fromSystem('notice', 'Carry on.') },
      ...(session.takesImages ? imagesIn(told.slice(-2)) : []),
    ];
    markHeard();
    this.prompt = new Prompt(session, blocks, { terms, meter, tools: tools.map(({ name }) => name) });
    return this.prompt;
  }

  private takeNotes(): Message[] {
    const text = [...this.notes].join('\n');
    this.notes.clear();
    return text ? [{ role: 'user', text: fromSystem('notice', text) }] : [];
  }

  private async letWrite(terms: Terms, epoch: number): Promise<() => Promise<void>> {
    const session = this.running?.session;
    if (terms.writes !== 'when-allowed' || !session) return async () => {};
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
    [this.running, this.prompt, this.unheard] = [undefined, undefined, []];
    await running?.session.end();
    await this.access.close();
  }

  /** Replaces what is due if no round comes first. */
  private setTimer(due?: [milliseconds: number, action: () => void]): void {
    clearTimeout(this.timer);
    this.timer = due && setTimeout(due[1], due[0]).unref();
  }
}

const toolResultOf = (messages: Message[]): CallToolResult => ({
  content: [...messages.map(({ text }) => ({ type: 'text', text }) as const), ...imagesIn(messages)],
});

function responseTo({ ending }: Prompt, { agent }: Terms): PromptResponse {
  if (!ending || 'error' in ending) throw ending?.error;
  const { stopReason } = ending.response;
  if (stopReason === 'refusal') throw new ModelError('fatal', `${agent.spec.title} refused to go on.`);
  if (stopReason === 'cancelled') throw new ModelError('temporary', `${agent.spec.title} broke off its turn.`);
  return ending.response;
}
