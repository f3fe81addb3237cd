// One message to a team, followed to its answer. `muster run`, `muster mcp` and programs all use this.

import type { CommandOf } from '../protocol/commands.ts';
import type { FeedFrame } from '../protocol/frames.ts';
import { Refusal } from '../protocol/refusal.ts';
import { applyEvent, emptyState } from '../state/apply-event.ts';
import type { TeamState } from '../state/team-state.ts';
import { messageOf } from '../util/text.ts';
import { type Attendance, Attendant } from './attendant.ts';
import type { Connection } from './connection.ts';
import type { Ending } from './run-ending.ts';
import { RunTracker } from './run-ending.ts';

/** Sends a further message to the leader, or to the agent named. It never counts as the answer to a question. */
export type Send = (text: string, to?: string) => Promise<void>;

export interface RunOptions extends Attendance, Omit<CommandOf<'create'>, 'type' | 'id'> {
  /** Continues this one. The fields of `create` then do not apply. */
  conversation?: string;
  /** Further fields of the `send` that carries the text. */
  message?: Pick<CommandOf<'send'>, 'to' | 'answers' | 'attachments'>;
  /** Stops the team. */
  signal?: AbortSignal;
  /** Is called once the team has the task. The run also waits for the work that further messages cause. */
  onStart?(send: Send): void;
  /** Is called with each frame, after it has been applied to `state`. */
  onFrame?(frame: FeedFrame, state: TeamState): void;
}

export interface RunResult {
  conversation: string;
  /** The leader's last words. */
  answer: string;
  /** The approvals and questions that were refused because `onApproval` or `onQuestion` was missing, in words. */
  refused: string[];
  state: TeamState;
}

/** The work did not end well. Its conversation is kept. */
export class RunError extends Error {
  override readonly name = 'RunError';
  constructor(
    cause: unknown,
    readonly conversation: string,
    /** Only if the team did come to its end, as after a workflow that failed. */
    readonly answer?: string,
  ) {
    super(messageOf(cause), cause instanceof Error ? { cause } : undefined);
  }
}

const OPTIONS: Record<keyof RunOptions, true> = {
  conversation: true,
  message: true,
  signal: true,
  onStart: true,
  onFrame: true,
  onApproval: true,
  onQuestion: true,
  role: true,
  workspace: true,
  permissions: true,
  supervision: true,
  budget: true,
  model: true,
  workflow: true,
  branch: true,
  demo: true,
};

/** The server ignores what it does not know, so a misspelt `permissions` or `budget` would pass for none. */
function refuseUnknown(given: object, known: object, of: string): void {
  const stray = Object.keys(given).find((key) => !(key in known));
  if (stray) throw new Refusal('invalid', `${of} has no "${stray}". It takes ${Object.keys(known).join(', ')}.`);
}

/** It subscribes to the conversation, so nothing else on `connection` may follow that. */
export async function run(connection: Connection, text: string, options: RunOptions): Promise<RunResult> {
  refuseUnknown(options, OPTIONS, 'A run');
  refuseUnknown(options.budget ?? {}, { tokens: true, usd: true }, 'A budget');
  const { conversation: given, message: first, signal, onStart, onFrame, onApproval, onQuestion, ...fields } = options;
  signal?.throwIfAborted();
  const conversation = given ?? (await connection.request('create', fields)).conversation;
  const state = emptyState();
  const tracker = new RunTracker(state);
  const { promise: ended, resolve, reject } = withResolvers<Ending>();
  const attendant = new Attendant(connection, conversation, state, options, reject);
  let isOver = false;

  function proceed(): void {
    const ending = tracker.ending();
    if (ending) resolve(ending);
    else if (tracker.hasBegun) attendant.check();
  }

  async function send(message: Pick<CommandOf<'send'>, 'text' | 'to' | 'answers' | 'attachments'>): Promise<void> {
    if (isOver) throw new Refusal('conflict', 'The run has ended.');
    await tracker.follow(connection.request('send', { conversation, ...message })).finally(proceed);
  }

  function take(frame: FeedFrame): void {
    if (frame.type === 'problem') throw new Error(frame.message);
    if (frame.type === 'snapshot') Object.assign(state, frame.state);
    if (frame.type === 'event') {
      if (frame.seq <= state.seq) return;
      applyEvent(state, structuredClone(frame));
      tracker.hear(frame.event);
    }
    onFrame?.(frame, state);
  }

  function onFrames(frames: FeedFrame[]): void {
    try {
      frames.forEach(take);
      proceed();
    } catch (error) {
      reject(error);
    }
  }

  const stop = (): void => void connection.request('stop', { conversation }).catch(reject);
  const live = withResolvers<void>();
  const leave = connection.subscribe(
    conversation,
    { onFrames, onLive: live.resolve, onError: reject },
    given ? undefined : 0,
  );
  try {
    await Promise.race([live.promise, ended]);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', stop);
    send({ ...first, text })
      .then(() => onStart?.((more, to) => send({ text: more, to, answers: null })))
      .catch(reject);
    const { answer, fault } = await ended;
    if (fault !== undefined) throw new RunError(fault, conversation, answer);
    return { conversation, answer: answer ?? '', refused: attendant.refused, state };
  } catch (error) {
    throw error instanceof RunError ? error : new RunError(error, conversation);
  } finally {
    isOver = true;
    signal?.removeEventListener('abort', stop);
    attendant.leave();
    leave();
  }
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function withResolvers<Value>() {
  let resolve: (value: Value) => void = () => {};
  let reject: (error: unknown) => void = () => {};
  const promise = new Promise<Value>((...settlers) => {
    [resolve, reject] = settlers;
  });
  return { promise, resolve, reject };
}
