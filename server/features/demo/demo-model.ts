import { setTimeout as sleep } from 'node:timers/promises';

import type { Channel } from '../../../shared/protocol/frames.ts';
import type { Model } from '../../team/ports.ts';
import { leads, nextLine } from './script.ts';
import { callId } from './story.ts';

/** In milliseconds: slow enough to read along and to interrupt. */
const PAUSE_BEFORE_REPLY = 400;
/** Members speak three at once, so each is slower than the leader. */
const PAUSE_BEFORE_WORD = { leader: 90, member: 190, call: 45 };

/** A scripted model that plays every agent of the demo. */
export const demoModel: Model = {
  // So large that a history is never summarised, which would lose the script's place.
  name: 'Scripted demo',
  price: () => 0,
  contextWindow: 100_000_000,

  async stream(request, onDelta, signal) {
    async function speak(channel: Channel, text: string, pause: number): Promise<void> {
      for (const word of text.match(/\s*\S+/g) ?? []) {
        await sleep(pause, undefined, { signal });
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
    await speak('text', line.text, PAUSE_BEFORE_WORD[leads(request) ? 'leader' : 'member']);
    await speak('tool', calls.map((call) => `${call.tool} ${call.arguments}`).join('\n'), PAUSE_BEFORE_WORD.call);
    return { calls, cutOff: false };
  },
};
