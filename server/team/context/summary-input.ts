// What a summariser is shown of a history. Only tool calls and their output are ever shortened. Memory is left out,
// because all who come to see the conversation see its summaries. The agent is told its notes again afterwards.
import { clip } from '../../../shared/util/text.ts';
import type { Message } from '../ports.ts';
import type { History } from './history.ts';
import { withoutMemory } from './without-memory.ts';

/** Enough of a call or its output to see what it was. */
const SHORTEST_TOOL_TEXT = 400;

interface Section {
  text: string;
  mayShorten: boolean;
}

export const holdsMemory = ({ messages }: History): boolean =>
  withoutMemory(messages).some((message, index) => message !== messages[index]);

function sectionsOf(message: Message, history: History): Section[] {
  const mayShorten = message.role === 'tool' && !history.resultsWithMail.has(message);
  const calls = message.role === 'assistant' ? message.calls : [];
  return [
    { text: `[${message.role}]\n${message.text}`, mayShorten },
    ...calls.map((call) => ({ text: `${call.tool} ${call.arguments}`, mayShorten: true })),
  ];
}

/**
 * The first `count` messages as text. The longest tool texts are cut, all to one length, until it fits in `room`
 * characters or they are at their shortest. So with no room at all, the text is the same each time.
 */
export function textToSummarise(history: History, count: number, room: number): string {
  const sections = withoutMemory(history.messages.slice(0, count)).flatMap((message) => sectionsOf(message, history));
  const lengthAt = (limit: number): number =>
    sections.reduce((sum, { text, mayShorten }) => sum + 2 + Math.min(text.length, mayShorten ? limit : Infinity), 0);
  let limit = Math.max(room, SHORTEST_TOOL_TEXT);
  while (limit > SHORTEST_TOOL_TEXT && lengthAt(limit) > room)
    limit = Math.max(Math.floor(limit * 0.8), SHORTEST_TOOL_TEXT);
  return sections.map(({ text, mayShorten }) => (mayShorten ? clip(text, limit) : text)).join('\n\n');
}

/** The start of `text`, of at most `room` characters. It ends after a paragraph, a line or a word if one is near. */
export function firstPart(text: string, room: number): string {
  if (text.length <= room) return text;
  const start = text.slice(0, room).replace(/[\uD800-\uDBFF]$/, '');
  const end = ['\n\n', '\n', ' '].map((gap) => start.lastIndexOf(gap)).find((index) => index > room / 2);
  return start.slice(0, end);
}
