import { RECALL } from '../../../shared/protocol/names.ts';
import { RECALL_WITHHELD } from '../../../shared/protocol/withheld.ts';
import { withoutEnvelopes } from '../mail/envelope.ts';

/** Providers refuse an empty message. */
const NOTHING_LEFT = '[withheld]';

interface Said {
  text: string;
  providerId?: string;
  calls?: readonly { tool: string; providerId: string }[];
}

/** Leaves out the personal news, and what `recall` found. A message that holds neither comes back itself. */
export function withoutMemory<Message extends Said>(messages: readonly Message[]): Message[] {
  // Providers reuse the ids of calls, so a result is matched with the latest reply's.
  let recalls: Said['calls'];
  return messages.map((message) => {
    recalls = message.calls?.filter(({ tool }) => tool === RECALL) ?? recalls;
    const isRecalled = recalls?.some(({ providerId }) => providerId === message.providerId);
    const text = isRecalled ? RECALL_WITHHELD : withoutEnvelopes(message.text, 'memory');
    return text === message.text ? message : { ...message, text: text.trim() ? text : NOTHING_LEFT };
  });
}
