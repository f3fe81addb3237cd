// A history is sent again with every request, so one message that a provider refuses would end the agent's work for good.
import type { Message, Model, ModelReply } from '../../team/ports.ts';
import { ProviderError } from '../transport/errors.ts';

interface Repair {
  /** Matches the refusal that calls for it. */
  complaint: RegExp;
  /** The message without the part that is refused, if it has such a part. */
  mend(message: Message): Message | undefined;
  warning: string;
}

const NOTE = '[An image is left out here, because this model does not accept it.]';

/** Few providers say which of their models take images. */
const IMAGES: Repair = {
  complaint: /image|(?<!pro|re|di)vision|multi-?modal|content.{0,20}must be a string/i,
  mend: (message) =>
    message.role !== 'assistant' && message.images?.length
      ? { ...message, images: undefined, text: `${message.text}\n${NOTE}` }
      : undefined,
  warning: 'The model was sent a note in place of images.',
};

/** Signed reasoning stops being valid when the key, or the account behind a gateway, changes. */
const REASONING: Repair = {
  complaint: /signature|encrypted.content.*verified|bound to a different conversation|thinking.*cannot be modified/i,
  mend: (message) => (message.role === 'assistant' && message.replay ? { ...message, replay: undefined } : undefined),
  warning: 'The model was not sent its earlier reasoning.',
};

/** By message, what is sent in its place. */
type Mends = Map<Message, Message>;

/** Sends a request again without the parts of its history that were refused. If that works, they stay out from then on. */
export function withHistoryRepairs(stream: Model['stream'], acceptsImages: boolean): Model['stream'] {
  const mended = new WeakMap<Message, Message>();

  /** What `repair` makes of those messages that have not been mended. */
  function mendsOf({ mend }: Repair, messages: readonly Message[]): Mends {
    const mends: Mends = new Map();
    for (const message of messages) {
      const better = mended.has(message) ? undefined : mend(message);
      if (better) mends.set(message, better);
    }
    return mends;
  }

  /** `trial` holds the mends that have yet to work. An error can match a repair by chance, as in a model's name. */
  async function send(trial: Mends, ...[request, onDelta, signal]: Parameters<Model['stream']>): Promise<ModelReply> {
    const messages = request.messages.map((message) => trial.get(message) ?? mended.get(message) ?? message);
    try {
      const reply = await stream({ ...request, messages }, onDelta, signal);
      for (const [message, better] of trial) mended.set(message, better);
      return reply;
    } catch (error) {
      if (!(error instanceof ProviderError) || !error.details.refused) throw error;
      const isAboutHistory = error.kind !== 'overflow' && !error.details.busy;
      const repair = isAboutHistory && [IMAGES, REASONING].find(({ complaint }) => complaint.test(error.quote));
      if (!repair) throw error;
      const more = new Map([...trial, ...mendsOf(repair, request.messages)]);
      if (more.size === trial.size) throw error;
      const reply = await send(more, request, onDelta, signal);
      return {
        ...reply,
        warning: [`${repair.warning} It had said: "${error.quote}"`, reply.warning].filter(Boolean).join(' '),
      };
    }
  }

  return (request, onDelta, signal) =>
    send(acceptsImages ? new Map() : mendsOf(IMAGES, request.messages), request, onDelta, signal);
}
