import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Reader } from '../adapter.ts';
import type { Output } from '../reply/output.ts';
import { usageOf } from '../reply/usage.ts';
import { assistantMessage, type ResponsesReplay } from './request.ts';

export function responsesReader(output: Output): Reader {
  const replay: ResponsesReplay = [];
  /** By item id, each call's place and how much of its arguments has come. */
  const calls = new Map<string | undefined, { index: number; length: number }>();
  /** Whether the reply holds anything that its text and calls do not. */
  let worthReplaying = false;
  let summaries = 0;

  function addArguments(id: string | undefined, text: string): void {
    const call = calls.get(id) ?? [...calls.values()].at(-1);
    if (!call || !text) return;
    call.length += text.length;
    output.addCall({ index: call.index, function: { arguments: text } });
  }

  function finishItem(item: ResponseOutputItem): void {
    if (item.type === 'function_call') {
      const call = calls.get(item.id ?? item.call_id) ?? calls.get(item.call_id);
      if (call) addArguments(item.id, item.arguments.slice(call.length));
      replay.push(null);
    } else if (item.type === 'message') {
      const text = item.content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('');
      if (text) replay.push(assistantMessage(text, item.phase));
      worthReplaying ||= Boolean(item.phase);
    } else if (item.type === 'reasoning' && (item.encrypted_content || item.content?.length)) {
      const { status, ...kept } = item;
      replay.push(kept);
      worthReplaying = true;
    }
  }

  function finish({ usage, error, incomplete_details }: Response): unknown {
    output.sawLastEvent = true;
    output.stopReason = incomplete_details?.reason ?? 'completed';
    output.usage = usageOf({
      input: usage?.input_tokens,
      cached: usage?.input_tokens_details?.cached_tokens,
      written: usage?.input_tokens_details?.cache_write_tokens,
      output: usage?.output_tokens,
    });
    return error ?? (output.stopReason === 'content_filter' ? output.stopReason : undefined);
  }

  return {
    read(event: ResponseStreamEvent) {
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          output.text += event.delta;
          break;
        case 'response.reasoning_summary_part.added':
          if (summaries++ > 0) output.reasoning += '\n\n';
          break;
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          output.reasoning += event.delta;
          break;
        case 'response.output_item.added': {
          const { item } = event;
          if (item.type !== 'function_call') break;
          const index = calls.size;
          calls.set(item.id ?? item.call_id, { index, length: 0 });
          output.addCall({ index, id: item.call_id, function: { name: item.name } });
          break;
        }
        case 'response.function_call_arguments.delta':
          addArguments(event.item_id, event.delta);
          break;
        case 'response.output_item.done':
          finishItem(event.item);
          break;
        case 'response.completed':
        case 'response.incomplete':
          return finish(event.response);
        case 'response.failed':
          return event.response.error ?? 'error';
        case 'error':
          return event;
        case undefined:
          return (event as { error?: unknown }).error;
      }
      return undefined;
    },
    replay: () => (worthReplaying ? replay : undefined),
  };
}
