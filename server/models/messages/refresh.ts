import { json } from 'node:stream/consumers';
import type { Message, MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { log } from '../../platform/log.ts';
import type { Adapter } from '../adapter.ts';
import { messagesUsage } from './reply.ts';

const PATIENCE_MS = 60_000;

/** The API refuses `max_tokens: 0` with any of these, and without them the request would have another prefix. */
const needsReply = ({ thinking, tool_choice: choice, output_config: output }: MessageCreateParams): boolean =>
  thinking?.type === 'enabled' || choice?.type === 'any' || choice?.type === 'tool' || Boolean(output?.format);

const lastsAnHour = ({ system }: MessageCreateParams): boolean =>
  Array.isArray(system) && system[0]?.cache_control?.ttl === '1h';

/** The same request with `max_tokens: 0` renews its place in the cache, and is billed as a read of it. */
export const refreshCache: Adapter['refresh'] = async (send, body, signal) => {
  try {
    const { stream, ...request }: MessageCreateParams = JSON.parse(Buffer.concat(body).toString());
    if (needsReply(request) || lastsAnHour(request)) return undefined;
    const again = Buffer.from(JSON.stringify({ ...request, max_tokens: 0 }));
    const response = await send([again], AbortSignal.any([signal, timeoutSignal(PATIENCE_MS)]));
    if (response.statusCode === 200) return messagesUsage(((await json(response)) as Message).usage);
    response.destroy();
    throw new Error(`The provider answered with status ${response.statusCode}.`);
  } catch (error) {
    if (!signal.aborted) log.warn(`A waiting agent's cache could not be refreshed. ${messageOf(error)}`);
    return undefined;
  }
};
