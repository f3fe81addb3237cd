import {
  ChartGantt,
  Download,
  FileDiff,
  GitFork,
  Keyboard,
  ListChecks,
  LogOut,
  type LucideIcon,
  Pencil,
  Play,
  Square,
  SquarePen,
  SquareTerminal,
  Target,
  Users,
  Workflow,
} from 'lucide-react';
import { sameName } from '../../shared/protocol/names.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { openDialog } from '../app/layout.ts';
import { yourPages } from '../app/pages.ts';
import { goTo, goToPage } from '../app/route.ts';
import type { LiveConversation, Pane } from '../conversation/live-conversation.ts';
import { titleOf } from '../conversations/title.ts';
import { exportConversation, forkConversation } from '../conversations/transfer.ts';
import { connection } from '../session/session.ts';
import { attempt } from '../ui/failure.tsx';
import { useWorkflows } from '../workflow/use-workflows.ts';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';
import { matching } from './mentions.ts';

interface SlashCommand {
  name: string;
  /** What must follow its name, if anything. */
  takes?: string;
  does: string;
  icon: LucideIcon;
  /** Without this it is sent as a message, which the server carries out. */
  run?(argument: string): unknown;
}

/** The commands that need no conversation. */
export const generalCommands = (): SlashCommand[] => [
  { name: 'new', does: 'Start a new conversation', icon: SquarePen, run: () => goTo() },
  ...yourPages().map(({ id, title, icon }) => ({ name: id, does: `Go to ${title}`, icon, run: () => goToPage(id) })),
  { name: 'help', does: 'List the keyboard shortcuts', icon: Keyboard, run: () => openDialog('shortcuts') },
];

export function commandsOf(live?: LiveConversation): SlashCommand[] {
  const here = (run: (live: LiveConversation, argument: string) => unknown) => (argument: string) =>
    live
      ? run(live, argument)
      : Promise.reject(new Error('That command needs a conversation. Start or open one first.'));
  const open = (pane: Pane) => here(({ openPane }) => openPane(pane));
  const request = (type: 'stop' | 'resume') => here(({ id }) => connection.request(type, { conversation: id }));
  const rename = here(({ id }, title) => connection.request('rename', { conversation: id, title }));
  const fork = here(({ id, state }) => forkConversation(id, titleOf(state)));
  const save = here(({ id, state }) => exportConversation(id, titleOf(state), 'markdown'));
  return [
    { name: 'agents', does: 'Show the team', icon: Users, run: open('agents') },
    { name: 'tasks', does: 'Show the task board', icon: ListChecks, run: open('tasks') },
    { name: 'workflow', takes: 'name', does: 'Start a workflow, or leave one', icon: Workflow },
    { name: 'goal', takes: 'text', does: 'Work until a reviewer finds this met', icon: Target },
    { name: 'changes', does: 'Show the changed files', icon: FileDiff, run: open('changes') },
    { name: 'commands', does: 'Show running commands', icon: SquareTerminal, run: open('commands') },
    { name: 'timeline', does: 'Show who did what when', icon: ChartGantt, run: open('timeline') },
    { name: 'stop', does: 'Stop the team', icon: Square, run: request('stop') },
    { name: 'resume', does: 'Go on after a pause', icon: Play, run: request('resume') },
    { name: 'rename', takes: 'title', does: 'Rename this conversation', icon: Pencil, run: rename },
    { name: 'fork', does: 'Go on in a copy', icon: GitFork, run: fork },
    { name: 'export', does: 'Save as Markdown', icon: Download, run: save },
    ...generalCommands(),
  ];
}

/** Whether it is one of the commands that go as a message, for the server to carry out. */
export const isServerCommand = (text: string): boolean => /^\s*\/(goal|workflow)(\s|$)/.test(text);

function perform(command: SlashCommand, argument: string, draft: Draft): void {
  const incomplete = command.takes && !argument;
  draft.change({ text: incomplete ? `/${command.name} ` : '' });
  if (!incomplete) attempt(Promise.resolve(command.run?.(argument)));
}

export const commandCompletions = (commands: SlashCommand[], draft: Draft): Completion[] =>
  matching(draft.text, '/', commands).map((command) => ({
    label: `/${command.name}${command.takes ? ` ‹${command.takes}›` : ''}`,
    hint: command.does,
    icon: <command.icon />,
    pick: (key) => (key === 'Tab' ? draft.change({ text: `/${command.name} ` }) : perform(command, '', draft)),
  }));

/** What may follow `/workflow`. A name that is already whole is not offered, so that Enter sends it. */
export function useWorkflowCompletions({ workspace, workflow }: TeamState, draft: Draft): Completion[] {
  const typed = draft.text.match(/^\/workflow (.*)$/)?.[1];
  const { workflows } = useWorkflows(typed === undefined ? undefined : workspace);
  const running = workflow?.status === 'running';
  const offered = running ? [{ name: 'leave', description: `Leave ${workflow.definition.name}` }] : workflows;
  if (typed === undefined || offered.some(({ name }) => name === typed.trimEnd())) return [];
  return matching(`/${typed}`, '/', offered).map(({ name, description }) => ({
    label: name,
    hint: description,
    icon: running ? <LogOut /> : <Workflow />,
    pick: () => draft.change({ text: `/workflow ${name} ` }),
  }));
}

/** Runs the draft if it is a command. Anything else, such as `/etc/hosts is wrong` or `/new is a 404`, is a message. */
export function runCommand(commands: SlashCommand[], draft: Draft): boolean {
  const [, name = '', argument = ''] = draft.text.match(/^\/(\S+)\s*(.*)$/s) ?? [];
  const command = commands.find((other) => other.run && sameName(other.name, name) && (other.takes || !argument));
  if (command) perform(command, argument.trim(), draft);
  return Boolean(command);
}
