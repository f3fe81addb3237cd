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
  SquareSlash,
  SquareTerminal,
  Target,
  Users,
  Workflow,
} from 'lucide-react';
import type { SlashCommandList } from '../../shared/api/library/skills.ts';
import { matching } from '../../shared/client/mentions.ts';
import { sameName } from '../../shared/protocol/names.ts';
import { whyNotWorkIn } from '../../shared/protocol/rights.ts';
import { commandsNamed, OWN_COMMANDS } from '../../shared/protocol/slash.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { openDialog } from '../app/layout.ts';
import { yourPages } from '../app/pages.ts';
import { goTo, goToPage } from '../app/route.ts';
import type { LiveConversation, Pane } from '../conversation/live-conversation.ts';
import { titleOf } from '../conversations/title.ts';
import { exportConversation, forkConversation } from '../conversations/transfer.ts';
import { you } from '../people/you.ts';
import { inWorkspace } from '../session/api.ts';
import { connection } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { attempt } from '../ui/failure.tsx';
import { useWorkflows } from '../workflow/use-workflows.ts';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';

const MOST = 100;

export interface SlashCommand {
  name: string;
  /** What follows its name, if anything. */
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
    { name: 'workflow', takes: '‹name›', does: 'Start a workflow, or leave one', icon: Workflow },
    { name: 'goal', takes: '‹text›', does: 'Work until a reviewer finds this met', icon: Target },
    { name: 'changes', does: 'Show the changed files', icon: FileDiff, run: open('changes') },
    { name: 'commands', does: 'Show running commands', icon: SquareTerminal, run: open('commands') },
    { name: 'timeline', does: 'Show who did what when', icon: ChartGantt, run: open('timeline') },
    { name: 'stop', does: 'Stop the team', icon: Square, run: request('stop') },
    { name: 'resume', does: 'Go on after a pause', icon: Play, run: request('resume') },
    { name: 'rename', takes: '‹title›', does: 'Rename this conversation', icon: Pencil, run: rename },
    { name: 'fork', does: 'Go on in a copy', icon: GitFork, run: fork },
    { name: 'export', does: 'Save as Markdown', icon: Download, run: save },
    ...generalCommands(),
  ];
}

/** The commands that the server fills in: command files, skills and MCP prompts. They are read once a slash is typed. */
export function useOfferedCommands(draft: Draft, workspace: string): SlashCommand[] {
  const isWanted = /^\s*\/(?!\/)/.test(draft.text) && !whyNotWorkIn(you(), workspace);
  const { body } = useApi<SlashCommandList>(isWanted ? inWorkspace('slash-commands', workspace) : undefined);
  return (body?.commands ?? [])
    .filter(({ name }) => !OWN_COMMANDS.some((own) => own.name === name))
    .map(({ name, hint, description }) => ({
      name,
      takes: hint?.replace(/^[^[<].*/, '‹$&›'),
      does: description,
      icon: SquareSlash,
    }));
}

/** A user's command takes the place of the page's of that name, as it means the same in every client. `/stop` always stops. */
export function withOffered(own: SlashCommand[], offered: SlashCommand[]): SlashCommand[] {
  const others = offered.filter(({ name }) => !sameName(name, 'stop'));
  return [...own.filter(({ name }) => !others.some((other) => sameName(other.name, name))), ...others];
}

/** Whether it is one of the commands that go as a message, for the server to carry out. */
export function isServerCommand(commands: SlashCommand[], text: string): boolean {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  return name !== undefined && commandsNamed(commands, name).some(({ run }) => !run);
}

function perform(command: SlashCommand, argument: string, draft: Draft): void {
  const incomplete = !command.run || (command.takes && !argument);
  draft.change({ text: incomplete ? `/${command.name} ` : '' });
  if (!incomplete) attempt(Promise.resolve(command.run?.(argument)));
}

/** Nothing is offered for a command that is ready to go to the server, so that Enter sends it. */
export function commandCompletions(commands: SlashCommand[], draft: Draft): Completion[] {
  const whole = commands.find(({ name }) => sameName(`/${name}`, draft.text));
  if (whole && !whole.run && !whole.takes) return [];
  const matches = new Set([whole ?? [], matching(draft.text, '/', commands)].flat());
  return [...matches].slice(0, MOST).map((command) => ({
    label: `/${command.name}${command.takes ? ` ${command.takes}` : ''}`,
    hint: command.does,
    icon: <command.icon />,
    pick: (key) => (key === 'Tab' ? draft.change({ text: `/${command.name} ` }) : perform(command, '', draft)),
  }));
}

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

/** Runs the draft if it is one of the page's commands. Anything else is for the server. */
export function runCommand(commands: SlashCommand[], draft: Draft): boolean {
  const [, name = '', argument = ''] = draft.text.match(/^\/(\S+)\s*(.*)$/s) ?? [];
  const command = commands.find((other) => other.run && sameName(other.name, name));
  if (!command) return false;
  const tooMuch = `/${command.name} takes nothing after it. To send it as words, put it in quotes.`;
  if (argument && !command.takes) draft.submit(() => Promise.reject(new Error(tooMuch)));
  else perform(command, argument.trim(), draft);
  return true;
}
