import type { Person } from '../../../shared/protocol/people.ts';
import type { ConversationService, TeamCommand } from '../../api/conversation-service.ts';
import type { Viewer } from '../../team/journal/feed.ts';

/** A call on a service, as data. */
export type Request = { conversation: string } & (
  | { kind: 'perform'; command: TeamCommand; by: Person }
  | { kind: 'subscribe'; after?: number; by: Person }
  | { kind: 'state' }
  | { kind: 'question'; name: string }
  | { kind: 'context'; agent: string; seq?: number }
);

/** Where a subscription's frames go, until `signal` aborts. The caller aborts it once the request has settled. */
export interface Stream extends Viewer {
  signal: AbortSignal;
  caughtUp(): void;
}

/** Has a server answer a request. A subscription has no answer: it lasts until it is aborted, or rejects with `Moved`. */
export type Answer = (request: Request, stream?: Stream) => Promise<unknown>;

/** The server does not hold the conversation, or can no longer be reached. */
export class Moved extends Error {
  constructor(readonly mayHaveActed: boolean) {
    super('The conversation has moved to another server.');
  }
}

/** By name, the functions that features run on the server that holds a conversation. */
export type Questions = Map<string, (conversation: string) => Promise<unknown>>;

export async function answerAt(
  service: ConversationService,
  questions: Questions,
  request: Request,
  stream?: Stream,
): Promise<unknown> {
  const { conversation } = request;
  switch (request.kind) {
    case 'perform':
      return service.perform(request.command, request.by);
    case 'state':
      return service.stateOf(conversation);
    case 'question':
      return questions.get(request.name)?.(conversation);
    case 'context':
      return service.contextOf(conversation, request.agent, request.seq);
    case 'subscribe':
      return new Promise((resolve, reject) => {
        if (!stream || stream.signal.aborted) return resolve(undefined);
        stream.signal.addEventListener('abort', () => resolve(undefined));
        service
          .subscribe(conversation, stream, request.after, stream.signal, request.by)
          .then(() => stream.signal.aborted || stream.caughtUp(), reject);
      });
  }
}
