// Starts a conversation in one request, for programs that hold no socket.
import { Hono } from 'hono';
import { nanoid } from 'nanoid';
import { Started, StartFields, StartQuery } from '../../../shared/api/start.ts';
import { answerIn, endingDetector } from '../../../shared/client/run-ending.ts';
import type { ReplyTo } from '../../../shared/protocol/commands.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { USER } from '../../../shared/protocol/names.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';
import { approvalsForUser, owedBy } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { bodyOf, forOperators } from '../../platform/route.ts';
import type { Services } from '../services.ts';

type Outcome = Omit<Started, 'conversation'>;

export function startRoute(services: Services): Hono {
  const { service } = services;
  const route = forOperators('Create one, and send its first message', Started, {
    query: StartQuery,
    body: StartFields,
    status: 201,
  });
  return new Hono().post('/conversations', route, async (c) => {
    const { wait } = parseOrRefuse(StartQuery, c.req.query());
    const { text, data, ...terms } = await bodyOf(c, StartFields);
    const by = c.get('person');
    const id = nanoid();
    const { conversation } = (await service.perform({ type: 'create', id, ...terms }, by)) as ReplyTo<'create'>;
    const sending = service
      .perform({ type: 'send', id, conversation, text, data }, by)
      .catch(async (error: unknown) => {
        // The caller never learns of this conversation.
        await service.perform({ type: 'delete', id, conversation }, by).catch(() => {});
        throw error;
      });
    const { message } = (await sending) as ReplyTo<'send'>;
    const outcome = wait === 'true' ? await outcomeOf(services, conversation, message, by, c.req.raw.signal) : {};
    return c.json<Started>({ conversation, ...outcome }, 201);
  });
}

function whatWaits(state: TeamState): string | undefined {
  const [approval] = approvalsForUser(state);
  if (approval) return `${approval.agent} waits for an approval: ${approval.tool} ${approval.target}`;
  return owedBy(state, USER, 'question')[0]?.text;
}

/** Follows the conversation until it is no longer working. If the caller leaves, the team goes on. */
async function outcomeOf(
  { service, signals }: Services,
  conversation: string,
  message: string,
  by: Person,
  callerLeft: AbortSignal,
): Promise<Outcome> {
  const following = new AbortController();
  const state = emptyState();
  const detectEnding = endingDetector(message, state);
  let text = '';
  let onListed: (frame: { type: string; conversation: string }) => void = () => {};

  const outcome = new Promise<Outcome>((resolve, reject) => {
    function send(json: string): void {
      const frame: FeedFrame = JSON.parse(json);
      if (frame.type !== 'event') return;
      applyEvent(state, frame);
      text = answerIn(frame.event) ?? text;
      const ending = detectEnding(frame.event);
      if (state.state === 'needs_user') resolve({ state: 'needs_user', text, reason: whatWaits(state) });
      else if (state.paused) resolve({ state: 'paused', text, reason: state.paused });
      else if (ending) resolve({ state: 'idle', text, reason: ending.fault });
    }
    const drop = (): void => reject(new Refusal('disconnected', `The wait for ${conversation} was cut short.`));
    onListed = (frame) => {
      if (frame.type === 'deleted' && frame.conversation === conversation)
        reject(new Refusal('not_found', 'The conversation was deleted meanwhile.'));
    };
    if (callerLeft.aborted) drop();
    callerLeft.addEventListener('abort', drop);
    service.subscribe(conversation, { send, drop, ready: async () => {} }, 0, following.signal, by).catch(reject);
  });
  signals.on('list', onListed);
  try {
    return await outcome;
  } finally {
    signals.off('list', onListed);
    following.abort();
  }
}
