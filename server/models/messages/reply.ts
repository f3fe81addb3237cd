import type {
  ContentBlock,
  MessageDeltaUsage,
  RawMessageStreamEvent,
  RefusalStopDetails,
} from '@anthropic-ai/sdk/resources/messages';
import type { Usage } from '../../../shared/protocol/records.ts';
import type { Reader } from '../adapter.ts';
import type { Output } from '../reply/output.ts';
import { usageOf } from '../reply/usage.ts';
import type { MessagesReplay } from './request.ts';

const FAILED = /exceeded|failed/;

function refusalOf(details?: RefusalStopDetails | null): object {
  const words = [details?.explanation, details?.category && `(category: ${details.category})`];
  return { code: 'content_filter', message: words.filter(Boolean).join(' ') || 'refusal' };
}

export function messagesUsage(counts: Partial<MessageDeltaUsage>): Usage | undefined {
  const [cached, written] = [counts.cache_read_input_tokens ?? 0, counts.cache_creation_input_tokens ?? 0];
  const input = (counts.input_tokens ?? 0) + cached + written;
  return usageOf({ input, cached, written, output: counts.output_tokens });
}

export function messagesReader(output: Output): Reader {
  const blocks = new Map<number, ContentBlock>();
  const counts = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };

  /** Each report is a running total, and may leave out what has not changed. */
  function count(usage: Partial<MessageDeltaUsage> = {}): void {
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) counts[name] = usage[name] ?? counts[name];
    output.usage = messagesUsage(counts);
  }

  return {
    read(event: RawMessageStreamEvent | { type?: 'error'; error: unknown }) {
      switch (event.type) {
        case 'content_block_delta': {
          const { delta, index } = event;
          const block = blocks.get(index);
          if (delta.type === 'text_delta') {
            output.text += delta.text;
            if (block?.type === 'text') block.text += delta.text;
          } else if (delta.type === 'thinking_delta') {
            output.reasoning += delta.thinking;
            if (block?.type === 'thinking') block.thinking += delta.thinking;
          } else if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
          else if (delta.type === 'input_json_delta' && block?.type === 'tool_use')
            output.addCall({ index, function: { arguments: delta.partial_json } });
          break;
        }
        case 'content_block_start': {
          const { content_block: block, index } = event;
          blocks.set(index, block);
          if (block.type === 'text') output.text += block.text;
          if (block.type === 'tool_use') output.addCall({ index, id: block.id, function: { name: block.name } });
          break;
        }
        case 'message_start':
          count(event.message.usage);
          break;
        case 'message_delta':
          count(event.usage);
          output.stopReason = event.delta.stop_reason ?? output.stopReason;
          if (output.stopReason === 'refusal') return refusalOf(event.delta.stop_details);
          return FAILED.test(output.stopReason ?? '') ? output.stopReason : undefined;
        case 'message_stop':
          output.sawLastEvent = true;
          break;
        case 'error':
        case undefined:
          return event.error;
      }
      return undefined;
    },

    replay() {
      const all = [...blocks.values()];
      if (!all.some(({ type }) => type === 'thinking' || type === 'redacted_thinking')) return undefined;
      return all.flatMap((block): MessagesReplay => {
        if (block.type === 'tool_use') return [null];
        if (block.type === 'text') return block.text.trim() ? [{ type: 'text', text: block.text }] : [];
        return block.type === 'thinking' || block.type === 'redacted_thinking' ? [block] : [];
      });
    },
  };
}
