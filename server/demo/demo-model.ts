import { setTimeout as sleep } from 'node:timers/promises';

import type { Model } from '../team/ports.ts';
import { nextLine } from './script.ts';
import { callId } from './story.ts';

/** In milliseconds: slow enough to read along and to interrupt. */
const PAUSE_BEFORE_REPLY = 400;
const PAUSE_BEFORE_WORD = { text: 90, tool: 45 };

/** A scripted model that plays every agent of the demo. */
export const demoModel: Model = {
  // So large that a history is never summarised, which would lose the script's place.
  contextWindow: 100_000_000,

  async stream(request, onDelta, signal) {
    async function speak(channel: 'text' | 'tool', text: string): Promise<void> {
      for (const word of text.match(/\s*\S+/g) ?? []) {
        await sleep(PAUSE_BEFORE_WORD[channel], undefined, { signal });
        onDelta(channel, word);
      }
    }

    const line = nextLine(request);
    const calls = Object.entries(line.calls ?? {}).map(([step, [tool, args]]) => ({
      providerId: callId(step, request.messages.length),
      tool,
      arguments: JSON.stringify(args),
    }));
    await sleep(PAUSE_BEFORE_REPLY, undefined, { signal });
    await speak('text', line.text);
    await speak('tool', calls.map((call) => `${call.tool} ${call.arguments}`).join('\n'));
    return { calls, cutOff: false };
  },
};
