import type { Writable } from 'node:stream';
import { z } from 'zod';
import { countDown } from '../../../shared/util/clock.ts';
import type { Host } from '../../app/feature.ts';
import { type Confinement, runInGroup, startShell } from '../../platform/processes/processes.ts';
import type { Scope, Tool, ToolContext } from '../../team/tool.ts';
import { checkoutOf, environmentIn } from '../../workspace/checkouts/checkout.ts';
import { requireWorkspace } from '../../workspace/files/paths.ts';
import { unconfinedEnvironment } from '../../workspace/sandbox/environment.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';
import { withNote } from '../output/cut.ts';
import { createOutput } from '../output/output.ts';
import { askToRead, pathsToRead, trackMountPoints } from './extra-reads.ts';
import type { CommandLimits } from './limits/limits.ts';
import { describeServers, type Job, type Jobs } from './manage-commands.ts';

const FOREGROUND_SECONDS = 600;
/** Long enough for a command that fails at once to say so in its own result. */
const DETACH_AFTER_MS = 1000;

/** Models sometimes give a yes or a no in place of a reason. */
function reasonFrom(given: unknown): unknown {
  if (/^(false|no|none|null|n\/a|0|)\.?$/i.test(String(given).trim())) return '';
  return given === true ? 'yes' : given;
}

const parameters = z.object({
  command: z.string(),
  background: z
    .boolean()
    .optional()
    .describe("Return now and get the exit as a message. A member's final reply does not wait for it"),
  timeout: z.number().positive().optional().describe('Seconds. Default 600; none in the background'),
  read: z
    .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.string()))
    .optional()
    .describe('Hidden paths that it needs. Asks the user'),
  escalate: z
    .preprocess(reasonFrom, z.string())
    .optional()
    .describe('Why it must run outside the sandbox. Asks the user'),
});
type Args = z.infer<typeof parameters>;

const kindOf = async ({ escalate }: Args, { permissions }: Scope, sandbox: Sandbox): Promise<Job['kind']> =>
  escalate || (permissions !== 'unrestricted' && !(await sandbox.status()).available) ? 'escalate' : 'command';

export function runCommand(host: Host, sandbox: Sandbox, jobs: Jobs, limits: CommandLimits): Tool<Args> {
  const output = host.use(createOutput);

  async function run(args: Args, kind: Job['kind'], read: Map<string, string>, context: ToolContext): Promise<string> {
    if (kind === 'command') await askToRead(read, context);
    requireWorkspace(context.workspace);
    const { command, background, timeout: wanted = background ? undefined : FOREGROUND_SECONDS } = args;
    const cap = context.setup.commandTimeout;
    const timeout = cap ? Math.min(wanted ?? cap, cap) : wanted;
    const advice =
      timeout === cap ? 'Your role allows no longer.' : 'If it needs longer, raise timeout or use background.';
    const { conversation } = context;
    const captured = output.capture(context, command);
    const ending = new AbortController();
    const signal = AbortSignal.any([context.signal, ending.signal]);
    let ended = false;
    async function detach(): Promise<void> {
      const servers = describeServers(await sandbox.servers(conversation).catch(() => []));
      const note = `Still running in the background as ${context.call}. Its exit will reach you as a message. For its output so far, use read_file with path ${captured.path}.`;
      if (!signal.aborted && !ended) context.detach(withNote(captured.text(), [note, ...servers].join(' ')));
    }
    const detaching = background ? setTimeout(detach, DETACH_AFTER_MS) : undefined;
    const limit = timeout
      ? countDown(timeout * 1000, () => ending.abort(`Timed out after ${timeout} s. ${advice}`))
      : undefined;

    const job: Job = { context, command, kind };
    const onInput = (input: Writable): void => {
      job.input = input;
    };
    let stopWatching: ReturnType<CommandLimits['watch']> | undefined;
    const onStart = (pid: number): void => {
      context.onProcess?.('started');
      stopWatching = limits.watch(pid, kind === 'command' ? conversation : undefined, (reason) => ending.abort(reason));
    };
    const start = (confinement: Confinement) =>
      runInGroup({
        ...confinement,
        // A plugin's script ties its state to the conversation by this, and its hooks get the same as `session_id`.
        variables: { ...confinement.variables, CLAUDE_CODE_SESSION_ID: conversation },
        command,
        signal,
        onStart,
        onText: captured.write,
        onInput: background ? onInput : undefined,
      }).finally(() => context.onProcess?.('exited'));
    const noted = new Set<string>();
    function note(text: string): void {
      if (!noted.has(text)) captured.write(`[${text}]\n`);
      noted.add(text);
    }

    jobs.add(job);
    const removeMountPoints = trackMountPoints(read, context, host.dataFolder);
    const running =
      kind === 'command'
        ? sandbox.confine({ context, command, read, note }, start)
        : start({
            openShell: () =>
              startShell({
                folder: context.workspace,
                environment: environmentIn(checkoutOf(context), unconfinedEnvironment(host.secrets())),
              }),
          });
    const exit = await running
      .catch((error: unknown) => (signal.aborted ? ('stopped' as const) : Promise.reject(error)))
      .finally(async () => {
        ended = true;
        jobs.delete(job);
        clearTimeout(detaching);
        limit?.cancel();
        await removeMountPoints();
        const warning = await stopWatching?.();
        if (warning && !signal.aborted) note(warning);
        captured.close();
      });

    const report = (note: string) => withNote(captured.text(), note);
    if (exit === 0) return report('Exit code 0.');
    if (exit === 'killed') throw new Error(report('Killed by a signal.'));
    if (exit !== 'stopped') throw new Error(report(`Exit code ${exit}.`));
    throw new Error(report(context.signal.aborted ? 'Stopped before it finished.' : ending.signal.reason));
  }

  return {
    name: 'run_command',
    description:
      'Run a command in a new bash in the workspace. Returns its output and exit code. Whatever it leaves running is killed, so start servers with background, not &.',
    parameters,
    access: 'command',
    async prepare(args, scope) {
      requireWorkspace(scope.workspace);
      const kind = await kindOf(args, scope, sandbox);
      const read = pathsToRead(args.read ?? [], scope, host.dataFolder);
      return {
        action: { kind, target: args.command },
        detaches: args.background,
        run: (context) => run(args, scope.permissions === 'unrestricted' ? 'escalate' : kind, read, context),
      };
    },
  };
}
