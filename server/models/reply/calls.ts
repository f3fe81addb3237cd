import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { Message, ModelCall } from '../../team/ports.ts';
import { newCallId } from '../call-id.ts';

/** Any field may be missing, null or empty, which all mean the same. */
export interface CallFragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null } | null;
  /** Gemini's signature. */
  extra_content?: unknown;
}

interface Draft extends ModelCall {
  index: CallFragment['index'];
  extra?: unknown;
}

/** Whether a fragment that names a tool opens another call, given that some providers repeat the name throughout. */
function opensAnother(call: Draft, id: string, tool: string, text: string): boolean {
  if (!tool || !call.tool) return false;
  if (tool !== call.tool || (id && call.providerId && id !== call.providerId)) return true;
  return text.startsWith('{') && tryParseJson(call.arguments) !== undefined;
}

/** Puts a reply's tool calls together from their fragments. */
export function collectCalls(): { add(fragment: CallFragment): string; all(): Draft[] } {
  const calls: Draft[] = [];
  let shown: Draft | undefined;

  function callFor(index: Draft['index'], id: string, tool: string, text: string): Draft {
    const peers = index == null ? calls : calls.filter((call) => call.index === index);
    const known = (id && peers.findLast((call) => call.providerId === id)) || peers.at(-1);
    if (known && !opensAnother(known, id, tool, text)) return known;
    const call = { index, providerId: '', tool: '', arguments: '' };
    calls.push(call);
    return call;
  }

  return {
    /** Returns what viewers see of the fragment: each call is a line of its tool, a space and its arguments. */
    add({ index, id, function: part, extra_content }) {
      const sent = part?.arguments ?? '';
      const text = typeof sent === 'string' ? sent : JSON.stringify(sent);
      const call = callFor(index, id ?? '', part?.name ?? '', text);
      call.providerId ||= String(id ?? '');
      call.tool ||= String(part?.name ?? '');
      call.arguments += text;
      call.extra ??= extra_content;
      if (!call.tool) return '';
      if (call === shown) return text.replaceAll('\n', ' ');
      const line = `${shown ? '\n' : ''}${call.tool} ${call.arguments.replaceAll('\n', ' ')}`;
      shown = call;
      return line;
    },

    all: () => calls.filter((call) => call.tool || call.arguments),
  };
}

/** Gives each call an id that no other in the history has. Some providers send none, or the same in every reply. */
export function withUniqueIds(calls: readonly ModelCall[], history: readonly Message[]): ModelCall[] {
  const unique: ModelCall[] = [];
  const isTaken = (id: string): boolean =>
    unique.some((call) => call.providerId === id) ||
    history.some((message) => message.role === 'tool' && message.providerId === id);
  for (const call of calls) {
    let id = call.providerId;
    // Kimi reads its own ids, such as `functions.read:0`, so those keep their form.
    for (let number = history.length; !id || isTaken(id); number++)
      id = /:\d+$/.test(id) ? id.replace(/\d+$/, String(number)) : newCallId();
    unique.push({ providerId: id, tool: call.tool, arguments: call.arguments.trim() ? call.arguments : '{}' });
  }
  return unique;
}
