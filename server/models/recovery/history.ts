// A history is sent again with every request, so one message that a provider refuses would end the agent's work for good.
import type { Message, Model } from '../../team/ports.ts';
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
  complaint: /image|vision|multi-?modal|content.{0,20}must be a string/i,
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

/** Sends a request again without the parts of its history that were refused, and leaves those out from then on. */
export function withHistoryRepairs(stream: Model['stream'], acceptsImages: boolean): Model['stream'] {
  const mended = new WeakMap<Message, Message>();

  /** Whether there was anything to mend. */
  function apply({ mend }: Repair, messages: readonly Message[]): boolean {
    let changed = false;
    for (const message of messages) {
      const better = mended.has(message) ? undefined : mend(message);
      if (better) mended.set(message, better);
      changed ||= Boolean(better);
    }
    return changed;
  }

  const repairing: Model['stream'] = async (request, onDelta, signal) => {
    if (!acceptsImages) apply(IMAGES, request.messages);
    const messages = request.messages.map((message) => mended.get(message) ?? message);
    try {
      return await stream({ ...request, messages }, onDelta, signal);
    } catch (error) {
      if (!(error instanceof ProviderError) || !error.details.refused) throw error;
      const isAboutHistory = error.kind !== 'overflow' && !error.details.busy;
      const repair = isAboutHistory && [IMAGES, REASONING].find(({ complaint }) => complaint.test(error.quote));
      if (!repair || !apply(repair, request.messages)) throw error;
      const reply = await repairing(request, onDelta, signal);
      return {
        ...reply,
        warning: [`${repair.warning} It had said: "${error.quote}"`, reply.warning].filter(Boolean).join(' '),
      };
    }
  };
  return repairing;
}
