import type { Writable } from 'node:stream';
import { z } from 'zod';
import type { ServerList } from '../../../shared/api/sandbox.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Action, Scope, Tool, ToolContext } from '../../team/tool.ts';
import { quote } from '../../workspace/permissions/command-line.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';

const MAX_UNREAD_BYTES = 1024 * 1024;

/** A command that is running. */
export interface Job {
  context: ToolContext;
  command: string;
  /** Whether it is in the sandbox or outside. */
  kind: 'command' | 'escalate';
  input?: Writable;
}
export type Jobs = Set<Job>;

export const describeServers = (servers: ServerList['servers']): string[] =>
  servers.map(({ port, url }) => `Port ${port} is open; the user reaches it at ${url}`);

const parameters = z.object({
  action: z.enum(['list', 'input', 'kill']),
  id: z.string().optional(),
  text: z.string().optional().describe('A line of input. None closes the input'),
});

export function manageCommands(sandbox: Sandbox, jobs: Jobs): Tool<z.infer<typeof parameters>> {
  const jobsOf = ({ conversation }: Scope): Job[] =>
    [...jobs].filter((job) => job.context.conversation === conversation);

  function ownJob(id: string | undefined, scope: Scope): Job {
    const job = jobsOf(scope).find(({ context }) => context.call === id);
    if (!job) throw new Error(`No command ${clip(id ?? 'without an id', 100)} is running. Use list to see the ids.`);
    if (job.context.agent !== scope.agent) throw new Error(`${id} belongs to ${job.context.agent}. Ask them.`);
    return job;
  }

  async function list(scope: Scope): Promise<string> {
    const rows = jobsOf(scope).map(
      ({ context, command }) => `${context.call} (${context.agent}): ${clip(command, 200)}`,
    );
    return (
      [...rows, ...describeServers(await sandbox.servers(scope.conversation))].join('\n') || 'No command is running.'
    );
  }

  return {
    name: 'manage_commands',
    description: 'List running commands, or send input to or kill your own.',
    parameters,
    access: 'write',
    prepare({ action, id, text }, scope) {
      if (action === 'list') return { traits: ['polls'], run: list };
      const job = ownJob(id, scope);
      if (action === 'kill') return { run: async () => kill(job) };
      return {
        action: text === undefined ? undefined : inputAction(job, text, scope),
        // A program may fairly be given the same line again and again.
        traits: ['polls'],
        run: async () => sendInput(ownJob(id, scope), text),
      };
    },
  };
}

function kill(job: Job): string {
  job.context.cancel?.();
  return `${job.context.call} is being killed.`;
}

/** Input can make a program do anything, so it is judged as a command. The redirection keeps allow rules from matching. */
function inputAction({ command, kind, context }: Job, text: string, { permissions }: Scope): Action {
  const startedBeforeReadonly = permissions === 'readonly' && context.permissions !== 'readonly';
  return { kind: startedBeforeReadonly ? 'escalate' : kind, target: `{ ${command}\n} <<< ${quote(text)}` };
}

function sendInput({ input, context: { call: id } }: Job, text: string | undefined): string {
  if (!input?.writable) throw new Error(`${id} takes no input. Only a command started with background does.`);
  if (input.writableLength > MAX_UNREAD_BYTES) throw new Error(`${id} is not reading its input.`);
  if (text === undefined) input.end();
  else input.write(text.endsWith('\n') ? text : `${text}\n`);
  return `Done. For its output, use read_file with path output:${id}.`;
}
