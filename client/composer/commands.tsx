import {
  ChartGantt,
  Download,
  FileDiff,
  GitFork,
  Keyboard,
  type LucideIcon,
  Pencil,
  Play,
  Square,
  SquarePen,
  SquareTerminal,
  Users,
} from 'lucide-react';
import { sameName } from '../../shared/names.ts';
import { openDialog } from '../app/layout.ts';
import { PAGES } from '../app/pages.ts';
import { goTo, goToPage } from '../app/route.ts';
import type { LiveConversation } from '../conversation/live-conversation.ts';
import { titleOf } from '../conversations/state-mark.tsx';
import { exportConversation, forkConversation } from '../conversations/transfer.ts';
import { connection } from '../session/session.ts';
import { attempt } from '../ui/failure.tsx';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';
import { matching } from './mentions.ts';

interface SlashCommand {
  name: string;
  /** What must follow its name, if anything. */
  takes?: string;
  does: string;
  icon: LucideIcon;
  run(argument: string): unknown;
}

export function commandsOf({ id: conversation, openPane, state }: LiveConversation): SlashCommand[] {
  const title = titleOf(state ?? { title: '' });
  return [
    { name: 'agents', does: 'Show the team', icon: Users, run: () => openPane('agents') },
    { name: 'changes', does: 'Show the changed files', icon: FileDiff, run: () => openPane('changes') },
    { name: 'commands', does: 'Show running commands', icon: SquareTerminal, run: () => openPane('commands') },
    { name: 'timeline', does: 'Show who did what when', icon: ChartGantt, run: () => openPane('timeline') },
    { name: 'stop', does: 'Stop the team', icon: Square, run: () => connection.request('stop', { conversation }) },
    {
      name: 'resume',
      does: 'Go on after a pause',
      icon: Play,
      run: () => connection.request('resume', { conversation }),
    },
    {
      name: 'rename',
      takes: 'title',
      does: 'Rename this conversation',
      icon: Pencil,
      run: (title) => connection.request('rename', { conversation, title }),
    },
    { name: 'fork', does: 'Go on in a copy', icon: GitFork, run: () => forkConversation(conversation, title) },
    {
      name: 'export',
      does: 'Save as Markdown',
      icon: Download,
      run: () => exportConversation(conversation, title, 'markdown'),
    },
    { name: 'new', does: 'Start a new conversation', icon: SquarePen, run: () => goTo() },
    ...PAGES.map(({ id, title, icon }) => ({ name: id, does: `Go to ${title}`, icon, run: () => goToPage(id) })),
    { name: 'help', does: 'List the keyboard shortcuts', icon: Keyboard, run: () => openDialog('shortcuts') },
  ];
}

function perform(command: SlashCommand, argument: string, draft: Draft): void {
  const incomplete = command.takes && !argument;
  draft.change({ text: incomplete ? `/${command.name} ` : '' });
  if (!incomplete) attempt(Promise.resolve(command.run(argument)));
}

export const commandCompletions = (commands: SlashCommand[], draft: Draft): Completion[] =>
  matching(draft.text, '/', commands).map((command) => ({
    label: `/${command.name}${command.takes ? ` ‹${command.takes}›` : ''}`,
    hint: command.does,
    icon: <command.icon />,
    pick: (key) => (key === 'Tab' ? draft.change({ text: `/${command.name} ` }) : perform(command, '', draft)),
  }));

/** Runs the draft if it is a command. Anything else, such as `/etc/hosts is wrong` or `/new is a 404`, is a message. */
export function runCommand(commands: SlashCommand[], draft: Draft): boolean {
  const [, name = '', argument = ''] = draft.text.match(/^\/(\S+)\s*(.*)$/s) ?? [];
  const command = commands.find((other) => sameName(other.name, name) && (other.takes || !argument));
  if (command) perform(command, argument.trim(), draft);
  return Boolean(command);
}
