// What an agent is told in a prompt: its mail, after whatever of the journal its session does not hold.
import { clip } from '../../../shared/util/text.ts';
import { defuse } from '../../team/mail/envelope.ts';
import type { Message } from '../../team/ports.ts';
import { SERVER_NAME } from './team-server.ts';
import type { Terms } from './terms.ts';

/** In characters. This leaves most of any agent's context free. */
const ACCOUNT_LENGTH = 200_000;
const CALL_LENGTH = 2000;

const TOOLS = `The team's tools, such as ask and assign, come from the MCP server "${SERVER_NAME}". Only they reach your teammates and the user: subagents and question tools of your own do not. For files and commands, use your own tools.`;
export const EDIT_THROUGH_TEAM = `The user approves each change, so write files only with edit_file and write_file of "${SERVER_NAME}".`;
const WRITES: Record<Terms['writes'], string> = {
  'in-turn': `To run a server, or a command with escalate, use run_command of "${SERVER_NAME}".`,
  'when-allowed': `The workspace is read-only for them unless they ask for permission first. If they cannot, make changes with the tools of "${SERVER_NAME}".`,
  'in-commands': `${EDIT_THROUGH_TEAM} The workspace is read-only for your commands unless they ask for permission first. If they cannot, use its run_command.`,
  never: '',
};

/** The protocol has no system prompt, so this opens a session's first prompt. */
export const briefing = (system: string, { writes }: Terms): string => `${system}\n${TOOLS} ${WRITES[writes]}`.trim();

function passageOf(message: Message, isRecent: boolean): string {
  if (message.role === 'user') return message.text;
  if (message.role === 'tool') return `[Its result]\n${isRecent ? message.text : clip(message.text, CALL_LENGTH)}`;
  const calls = message.calls.map(({ tool, arguments: args }) => `[You called] ${tool} ${clip(args, CALL_LENGTH)}`);
  return defuse([message.text && `[You said]\n${message.text}`, ...calls].filter(Boolean).join('\n'));
}

/** `messages` as one text. If they are too long, the first and the latest are kept. */
export function accountOf(messages: readonly Message[]): string {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const passages = messages.map((message, index) => passageOf(message, index > lastReply));
  if (lastReply < 0) return passages.join('\n');
  let room = ACCOUNT_LENGTH;
  const lastLeftOut = passages.findLastIndex(({ length }, index) => {
    room -= length;
    return room < 0 && index < lastReply;
  });
  if (lastLeftOut > 0) passages.splice(1, lastLeftOut, '[Some steps are left out here.]');
  return [
    "[This is Muster's record of what has happened. Every call in it has been made, so go by its result and do not repeat it.]",
    ...passages,
    '[The record ends here. Carry on from this point.]',
  ].join('\n\n');
}
