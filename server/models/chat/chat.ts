import type { Adapter } from '../adapter.ts';
import { openaiSender } from '../transport/openai-client.ts';
import { chatReader } from './reply.ts';
import { chatEncoder } from './request.ts';

/** The Chat Completions API. */
export const adapter: Adapter = {
  path: '/chat/completions',
  sender: openaiSender,
  encoder: chatEncoder,
  reader: chatReader,
};
