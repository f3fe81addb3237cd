import type { ModelRequest } from '../../team/ports.ts';
import { leader } from './leader-part.ts';
import { MEMBERS } from './member-parts.ts';
import { type Line, quote, readStory } from './story.ts';

const NO_PART: Line = { text: 'The demo has no part for this role. Start it with the Team Leader.' };

export const leads = ({ tools }: ModelRequest): boolean => tools.some(({ name }) => name === 'assign');

/** The next reply of whichever agent made the request. It follows from the request alone. */
export function nextLine(request: ModelRequest): Line {
  const story = readStory(request.messages);
  const task = story.mail.find(({ kind }) => kind === 'task')?.text;
  const member = MEMBERS.find((candidate) => candidate.task === task);
  const line = member?.part(story) ?? (leads(request) ? leader(story) : NO_PART);
  if (story.newFromUser.length === 0) return line;

  const words = story.newFromUser.map(({ text }) => quote(text)).join(' and ');
  const heard = `You said ${words}. A real model would act on that now. I am a script and cannot change course, so I will keep to my lines.`;
  // A member's plain reply goes to the user, and the server then asks it for its result.
  return member && !line.calls ? { text: heard } : { ...line, text: `${heard}\n\n${line.text}` };
}
