import type { Message, Model } from '../../team/ports.ts';
import { ProviderError } from '../transport/errors.ts';

const ABOUT_IMAGES = /image|vision|multi-?modal|content.{0,20}must be a string/i;
const NOTE = '[An image is left out here, because this model does not accept it.]';

const hasImages = (message: Message): boolean => message.role !== 'assistant' && Boolean(message.images?.length);

/**
 * Puts a note in place of the images that a model cannot take. Few providers say which of their models can, so unless
 * `accepts` is false, an image is offered once. One that is refused would otherwise fail every later request.
 */
export function withImageNotes(stream: Model['stream'], accepts: boolean): Model['stream'] {
  const noted = new WeakMap<Message, Message>();
  const note = (message: Message): void => {
    if (message.role !== 'assistant' && hasImages(message) && !noted.has(message))
      noted.set(message, { ...message, images: undefined, text: `${message.text}\n${NOTE}` });
  };

  const streamWithImages: Model['stream'] = async (request, onDelta, signal) => {
    const send = () =>
      stream({ ...request, messages: request.messages.map((each) => noted.get(each) ?? each) }, onDelta, signal);
    if (!accepts) request.messages.forEach(note);
    try {
      return await send();
    } catch (error) {
      const offered = request.messages.some((message) => hasImages(message) && !noted.has(message));
      const refused = error instanceof ProviderError && error.details.refused && error.kind !== 'overflow';
      if (!offered || !refused || !ABOUT_IMAGES.test(error.quote)) throw error;
      request.messages.forEach(note);
      return { ...(await send()), warning: `The model was sent a note in place of images. ${error.message}` };
    }
  };
  return (request, onDelta, signal) =>
    (request.messages.some(hasImages) ? streamWithImages : stream)(request, onDelta, signal);
}
