// One prompt to an agent. The agent runs ahead of the loop, so what it does waits here in order, to be taken round by round.
import { EventEmitter, once } from 'node:events';
import type { ContentBlock, PromptResponse } from '@agentclientprotocol/sdk/unstable';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { nanoid } from 'nanoid';
import { z } from 'zod';
import { type Countdown, countDown } from '../../../shared/util/clock.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import type { ToolContext } from '../../team/tool.ts';
import { CallUpdate, type Change, changesIn, isTeamCall } from './own-call.ts';
import type { Session } from './process/session.ts';
import type { Terms } from './terms.ts';
import type { Meter } from './usage.ts';

/** Begins the `providerId` of every call that an agent carries out itself. */
export const OWN = 'own_';
const CANCEL_MS = 5000;

const Plan = z.array(z.object({ content: z.string(), status: z.string() }));
const UsageUpdate = z.object({
  used: z.int().nonnegative(),
  cost: z
    .object({ amount: z.number().nonnegative(), currency: z.literal('USD') })
    .optional()
    .catch(undefined),
});

interface Words {
  type: 'text' | 'reasoning';
  text: string;
}

/** A call to Muster's MCP server. The agent waits for `answer`, unless `signal` has aborted. */
interface TeamCall {
  type: 'team';
  id: string;
  tool: string;
  arguments: string;
  signal: AbortSignal;
  answer(result: CallToolResult): void;
}

export interface OwnCall {
  type: 'own';
  id: string;
  /** All of its updates, merged. */
  known: CallUpdate;
  changes: Change[];
  /** How many of them its arguments in the journal show. */
  shownChanges?: number;
  /** What it has printed so far, if its agent sends that in pieces. */
  printed: string;
  /** `waiting`: for a round to record it. `followed`: the loop is running it as a tool. */
  stage: 'announced' | 'waiting' | 'followed' | 'over';
  /** While it is followed. */
  context?: ToolContext;
  /** Answers its open request for permission. */
  permit?(isAllowed: boolean | undefined): void;
  /** It ended in the journal as it did for the agent, which so needs no word of it. */
  isHeard?: boolean;
}

export type Call = TeamCall | OwnCall;

export const isFinished = ({ known: { status } }: OwnCall): boolean => status === 'completed' || status === 'failed';

export class Prompt {
  /** What no round has taken yet. */
  readonly steps: (Words | Call)[] = [];
  /** The calls of the latest round. */
  taken: Call[] = [];
  ending?: { response: PromptResponse } | { error: unknown };
  isCancelled = false;
  /** Resolves when the agent has stopped work on it. */
  readonly ended: Promise<void>;
  /** Gets words at once, while no step is waiting before them. */
  onWords?: (words: Words) => void;
  private readonly calls = new Map<string, OwnCall>();
  private readonly events = new EventEmitter();
  private readonly silence: Countdown;
  /** How many of the agent's requests wait for Muster, which is no silence of the agent's. */
  private requests = 0;

  constructor(
    readonly session: Session,
    blocks: ContentBlock[],
    private readonly given: { terms: Terms; tools: readonly string[]; meter: Meter },
  ) {
    const seconds = given.terms.agent.timeouts.silence;
    const watch = (): Countdown =>
      countDown(seconds * 1000, () => {
        if (this.requests > 0) silence = watch();
        else session.fail({ kind: 'hung', seconds });
      });
    let silence = watch();
    this.silence = { restart: () => silence.restart(), cancel: () => silence.cancel() };
    given.meter.beginPrompt();
    this.ended = session
      .prompt(blocks)
      .then(
        (response) => ({ response }),
        (error: unknown) => ({ error }),
      )
      .then((ending) => {
        this.ending = ending;
        this.silence.cancel();
        this.refuseRequests();
      });
  }

  get isOpen(): boolean {
    return !this.isCancelled && !this.ending;
  }

  /** It ended before the agent had finished. */
  get wasBrokenOff(): boolean {
    const { ending } = this;
    return ending !== undefined && ('error' in ending || ending.response.stopReason === 'cancelled');
  }

  /** The own calls that are under way. */
  get running(): OwnCall[] {
    return [...this.calls.values()].filter((call) => call.stage !== 'announced' && !isFinished(call));
  }

  /** Resolves at the next news from the agent. */
  async changed(signal?: AbortSignal): Promise<void> {
    await once(this.events, 'change', { signal });
  }

  cancel(): void {
    if (this.isCancelled) return;
    this.isCancelled = true;
    if (this.ending) return;
    this.session.cancel();
    this.refuseRequests();
    const deadline = countDown(CANCEL_MS, () => void this.session.end());
    void this.ended.then(deadline.cancel);
  }

  update(update: unknown): void {
    this.silence.restart();
    if (!isObject(update) || !this.isOpen) return;
    const { sessionUpdate: kind, content } = update;
    if (kind === 'agent_message_chunk' || kind === 'agent_thought_chunk') {
      if (isObject(content) && typeof content.text === 'string')
        this.say({ type: kind === 'agent_message_chunk' ? 'text' : 'reasoning', text: content.text });
    } else if (kind === 'tool_call' || kind === 'tool_call_update') {
      const call = this.merge(update);
      const hasBegun = call && (call.known.status === 'in_progress' || isFinished(call));
      if (hasBegun && call.stage === 'announced') {
        // opencode gives its plan as a call.
        if (call.known.kind === 'other' && this.showPlan(call.known.rawInput?.todos)) call.stage = 'over';
        else this.queue(call);
      }
      this.events.emit('change');
    } else if (kind === 'plan') {
      this.showPlan(update.entries);
    } else if (kind === 'usage_update') {
      const { data } = UsageUpdate.safeParse(update);
      if (data) this.given.meter.update(data.used, data.cost?.amount);
    }
  }

  /** A call to the team's tools is judged when it arrives, so it is allowed here. */
  async askPermission(update: unknown): Promise<boolean | undefined> {
    if (!this.isOpen) return undefined;
    const call = this.merge(update);
    if (!call) return CallUpdate.safeParse(update).success;
    return this.request<boolean | undefined>((permit) => {
      call.permit?.(undefined);
      call.permit = permit;
      if (call.stage === 'announced' || call.stage === 'over') this.queue(call);
    });
  }

  callTeam(tool: string, args: string, signal: AbortSignal): Promise<CallToolResult> {
    return this.request((answer) => {
      this.steps.push({ type: 'team', id: `team_${nanoid(12)}`, tool, arguments: args, signal, answer });
    });
  }

  /** The context of the own call that is running, once the loop has caught up with it. */
  async currentContext(): Promise<ToolContext | undefined> {
    for (;;) {
      const open = [...this.calls.values()].filter((call) => !isFinished(call) && call.stage !== 'over');
      const context = open.find((call) => call.context)?.context;
      if (context || !this.isOpen || open.every(({ stage }) => stage === 'announced')) return context;
      await this.changed();
    }
  }

  /** For a change that Muster made to a call. */
  touch(): void {
    this.events.emit('change');
  }

  /** False if `given` is no plan. */
  private showPlan(given: unknown): boolean {
    const entries = Plan.safeParse(given).data ?? [];
    const lines = entries.map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${content}\n`);
    if (lines.length > 0) this.say({ type: 'reasoning', text: `\n\nPlan:\n${lines.join('')}\n` });
    return lines.length > 0;
  }

  private say(words: Words): void {
    if (this.onWords && this.steps.length === 0) this.onWords(words);
    else if (this.steps.push(words)) this.touch();
  }

  /** Nothing, for a call to the team's tools. */
  private merge(update: unknown): OwnCall | undefined {
    const { data } = CallUpdate.safeParse(update);
    if (!data) return undefined;
    const earlier = this.calls.get(data.toolCallId);
    const call: OwnCall = earlier ?? { type: 'own', id: '', known: data, changes: [], printed: '', stage: 'announced' };
    this.calls.set(data.toolCallId, call);
    call.known = {
      ...call.known,
      ...Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined)),
    };
    if (changesIn(data).length > 0) call.changes = changesIn(data);
    const printed = data._meta?.terminal_output_delta?.data ?? '';
    if (call.printed.length < 1_000_000) call.printed += printed;
    const isTeams = call.stage === 'announced' && isTeamCall(call.known, this.given.tools);
    return isTeams ? undefined : call;
  }

  private queue(call: OwnCall): void {
    call.id = OWN + nanoid(12);
    call.stage = 'waiting';
    this.steps.push(call);
  }

  private async request<Answer>(open: (answer: (given: Answer) => void) => void): Promise<Answer> {
    this.requests++;
    const answer = await new Promise<Answer>((resolve) => {
      open(resolve);
      this.touch();
    });
    this.requests--;
    this.silence.restart();
    return answer;
  }

  private refuseRequests(): void {
    for (const call of this.calls.values()) call.permit?.(undefined);
    for (const step of [...this.taken, ...this.steps]) if (step.type === 'team') step.answer(BROKEN_OFF);
    this.touch();
  }
}

export const BROKEN_OFF: CallToolResult = {
  content: [{ type: 'text', text: 'Your turn is over for now. If this call was made, its result comes in a message.' }],
};
