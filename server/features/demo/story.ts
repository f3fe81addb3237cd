import { USER } from '../../../shared/protocol/names.ts';
import { headline } from '../../../shared/util/text.ts';
import type { Message } from '../../team/ports.ts';

export interface Letter {
  from: string;
  kind: string;
  text: string;
}

/** What has happened to one agent, read from its history, which is all the memory that the script has. */
export interface Story {
  mail: Letter[];
  /** The text of each reply that it completed. */
  said: string[];
  /** By the step that made the call. A call that was skipped has none, and so is made again. */
  results: Map<string, string>;
  /** What the user has written since its last complete reply. */
  newFromUser: Letter[];
}

/** One reply. Each call is named by its step, which comes back in the history as the start of the call's id. */
export interface Line {
  text: string;
  calls?: Record<string, [tool: string, args: object]>;
}

const ENVELOPE = /<muster-mail from="([^"]*)" kind="([^"]*)"[^>]*>\n(.*?)\n<\/muster-mail>/gs;
const INCOMPLETE = /\[(interrupted|no reply)\]$/;
const NOT_DONE = /^(Not run|[\w ]+ before this finished\.)/;

export const callId = (step: string, historyLength: number): string => `${step}-${historyLength}`;

export function readStory(messages: readonly Message[]): Story {
  const story: Story = { mail: [], said: [], results: new Map(), newFromUser: [] };
  for (const message of messages) {
    if (message.role === 'assistant') {
      if (INCOMPLETE.test(message.text)) continue;
      story.said.push(message.text);
      story.newFromUser = [];
      continue;
    }
    if (message.role === 'tool' && !NOT_DONE.test(message.text))
      story.results.set(message.providerId.replace(/-\d+$/, ''), message.text);
    for (const [, from = '', kind = '', text = ''] of message.text.matchAll(ENVELOPE)) {
      // The first message of a conversation starts the demo, and interrupts nothing.
      const opening = story.mail.every((earlier) => earlier.from !== USER && earlier.kind !== 'task');
      if (from === USER && !opening) story.newFromUser.push({ from, kind, text });
      story.mail.push({ from, kind, text });
    }
  }
  return story;
}

/** Someone else's words, shortened, and escaped so that Markdown shows them as they were written. */
export const quote = (text: string): string => `“${headline(text, 200).replace(/[\\`*_~[\]<>&|$]/g, '\\$&')}”`;
