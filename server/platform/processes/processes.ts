// Runs commands and servers in process groups that end when Muster does, even if it is killed.
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { type Countdown, countDown } from '../../../shared/util/clock.ts';
import { REDACTED } from '../secrets/secrets.ts';
import { program } from './programs.ts';
import { type ChildProcess, FIRST_DESCRIPTOR, startProcess } from './start.ts';

/**
 * Runs a command beside a watcher, which does `endAll` when descriptor 3 closes: because the server closed it, or died.
 * `cat` makes the output a real pipe, since /dev/stdout cannot be opened on the socket that Node provides.
 * All that can be done before the command is known. It then comes on descriptor 4, as `orderOf` writes it, and so is not
 * among the supervisor's arguments, which its own `pkill -f` would match.
 */
const commandSupervisor = (endAll: string, beforeExit = ''): string => `
trap '' HUP INT TERM
exec 2>/dev/null
(read -u 3; ${endAll}) >/dev/null 4<&- &
exec 3<&-
exec > >(exec cat 4<&-)
muster_copier=$!
next() { IFS= read -r -d '' -u 4 "$1" || exit; }
next muster_input; [ "$muster_input" ] || exec </dev/null
while next muster_variable; [ "$muster_variable" ]; do export "$muster_variable"; done
next muster_script
exec 4<&-
(trap - HUP INT TERM; exec bash --norc -c "$muster_script" 2>&1)
muster_code=$?
${beforeExit}
exit $muster_code`;

function orderOf({ onInput, variables = {}, command }: Command): string {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return [onInput ? 'input' : '', ...assignments, '', command, ''].join('\0');
}

/**
 * The watcher belongs to the group and session that it signals, so their id cannot have passed to anyone else.
 * `pkill` also reaches programs that make a group of their own, as `timeout` does.
 */
const GROUP_SUPERVISOR = commandSupervisor(
  'pkill -TERM -s $$ || kill -TERM 0; sleep 1; pkill -KILL -s $$; kill -KILL 0',
);

/** For process 1 of a namespace. Its exit kills all others at once, so it first lets them tidy up and `cat` finish. */
const NAMESPACE_SUPERVISOR = commandSupervisor(
  'kill -TERM -1; sleep 1; kill -KILL -1',
  'exec >/dev/null; kill -TERM -1; (sleep 1; kill -KILL -1) & wait $muster_copier',
);

/** The supervisor for a server. It execs the server, so the streams and the exit code are the server's own. */
const SERVER_SUPERVISOR = `
( (trap '' HUP INT TERM; read -u 3; kill -TERM 0; command -p sleep 1; kill -KILL 0) >/dev/null 2>&1 & )
exec 3<&-
exec -- "$@"`;

/** The same as process 1 of a namespace, which must stay to collect the orphans. */
const NAMESPACE_SERVER_SUPERVISOR = `
(trap '' HUP INT TERM; read -u 3; kill -TERM -1; sleep 1; kill -KILL -1) >/dev/null 2>&1 &
exec 3<&- 4<&-
"$@"
exit`;

/** With -p, bash ignores BASH_ENV. */
const BASH_OPTIONS = ['--norc', '-p', '-c'];

/** Linux takes no argument over 128 KB. */
const MAX_COMMAND_BYTES = 120 * 1024;
/** Past this much output a command is made to wait between chunks, so that `yes` cannot occupy the server. */
const FULL_SPEED_LENGTH = 8 * 1024 * 1024;
const WATCHER_DEADLINE_MS = 3000;

/** Where a shell runs, and with what. */
export interface Launch {
  folder: string;
  environment: NodeJS.ProcessEnv;
  /** A command line that runs its further arguments in a sandbox. */
  wrapper?: string[];
  /** Open files for the wrapper. They may be closed as soon as `startShell` has returned its promise. */
  descriptors?: number[];
  hasPidNamespace?: boolean;
  /** A server to run in that namespace, with streams of its own, in place of waiting for a command. */
  words?: string[];
}

/** A supervisor that waits for one command. */
export type Shell = ChildProcess & { pid: number };

/** How a command gets its shell. */
export interface Confinement {
  openShell(): Promise<Shell>;
  /** For this command, on top of the shell's own. */
  variables?: NodeJS.ProcessEnv;
  /** Gets a copy of the output. */
  onOutput?(text: string): void;
}

interface Command extends Confinement {
  command: string;
  /** Gets the command's standard input. Without this, the command has none. */
  onInput?(input: Writable): void;
  /** Ends the command and all that it started. */
  signal: AbortSignal;
  onText(text: string): void;
  onStart?(pid: number): void;
}

/** The exit code, `stopped` if the signal came before the exit, or `killed` if something else killed the group. */
type Ending = number | 'stopped' | 'killed';

/** Starts a long-lived program, such as an MCP server. Destroying its streams ends it and all that it started. */
export const startServer = (words: string[], cwd: string, env: NodeJS.ProcessEnv): ChildProcess =>
  startProcess(program('bash'), [...BASH_OPTIONS, SERVER_SUPERVISOR, 'muster', ...words], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });

export async function startShell(launch: Launch): Promise<Shell> {
  const { folder, environment, wrapper = [], descriptors = [], words } = launch;
  const bash = wrapper.length > 0 ? [...wrapper, 'bash'] : [program('bash')];
  const supervisor = launch.hasPidNamespace ? NAMESPACE_SUPERVISOR : GROUP_SUPERVISOR;
  const script = words ? [NAMESPACE_SERVER_SUPERVISOR, 'muster', ...words] : [supervisor];
  const [file = '', ...args] = [...bash, ...BASH_OPTIONS, ...script];
  const stdio = [...Array<'pipe'>(FIRST_DESCRIPTOR).fill('pipe'), ...descriptors];
  const shell = startProcess(file, args, { cwd: folder, env: environment, detached: true, stdio });
  await once(shell, 'spawn').catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Could not start bash in ${folder} (${error.code}). Tell the user.`);
  });
  // Writing fails if the shell has ended, which its exit reports.
  for (const stream of shell.stdio) stream?.on('error', () => {});
  return shell as Shell;
}

export const isRunning = (shell: Shell): boolean => shell.exitCode === null && shell.signalCode === null;

/** Ends it at once, and says whether it was running. The group's id is safe to use until the exit is seen. */
export const killShell = (shell: Shell): boolean => isRunning(shell) && process.kill(-shell.pid, 'SIGKILL');

/** Runs a shell command, and resolves once its output is complete. */
export async function runInGroup(options: Command): Promise<Ending> {
  const { command, signal, onText, onInput } = options;
  signal.throwIfAborted();
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character. Write it as an escape.');
  if (command.includes(REDACTED))
    throw new Error(`Nothing was run: ${REDACTED} stands for a secret, which a command cannot be given. Leave it out.`);
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error('The command is over the limit of 120 KB. Save it with write_file and run that file.');
  }
  const child = await options.openShell();
  options.onStart?.(child.pid);
  if (!signal.aborted) (child.stdio[4] as Writable).write(orderOf(options));
  const output = child.stdout as Readable;
  // Only a sandbox that cannot start writes here.
  child.stderr?.setEncoding('utf8').on('data', onText);
  onInput?.(child.stdin as Writable);

  let length = 0;
  output.setEncoding('utf8').on('data', (text: string) => {
    onText(text);
    options.onOutput?.(text);
    length += text.length;
    if (length < FULL_SPEED_LENGTH || !isRunning(child)) return;
    output.pause();
    setTimeout(() => output.resume(), 5);
  });

  let deadline: Countdown | undefined;
  let stopped = false;
  function end(): void {
    stopped ||= isRunning(child);
    for (const control of child.stdio.slice(3)) control?.destroy();
    // The command may have stopped or killed its watcher.
    deadline ??= countDown(WATCHER_DEADLINE_MS, () => {
      killShell(child);
      output.destroy();
      child.stderr?.destroy();
    });
  }
  child.once('exit', end);
  signal.addEventListener('abort', end);
  if (signal.aborted) end();
  const [code] = await once(child, 'close');
  signal.removeEventListener('abort', end);
  deadline?.cancel();
  return stopped ? 'stopped' : (code ?? 'killed');
}
