import type { Adapter } from '../adapter.ts';
import { openaiSender } from '../transport/openai-client.ts';
import { responsesReader } from './reply.ts';
import { responsesEncoder } from './request.ts';

/** OpenAI's Responses API, with nothing stored at the provider. */
export const adapter: Adapter = {
  path: '/responses',
  sender: openaiSender,
  encoder: responsesEncoder,
  reader: responsesReader,
};
