// Runs a hook's command as an agent's is run: in the sandbox, with what it writes recorded for a rewind and for approval.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { HookInput } from '../../../shared/api/library/hooks.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { variablesOf } from '../../library/plugins/installed.ts';
import { type Confinement, runInGroup, startShell } from '../../platform/processes/processes.ts';
import { runAsCommand } from '../../team/calls/call-path.ts';
import type { Moment, PreparedCall, Scope, ToolContext } from '../../team/tool.ts';
import { createApprovedContent } from '../../workspace/approved/feature.ts';
import { createCheckpoints } from '../../workspace/checkpoints/checkpoints.ts';
import { quote } from '../../workspace/permissions/command-line.ts';
import { unconfinedEnvironment } from '../../workspace/sandbox/environment.ts';
import type { Area } from '../../workspace/sandbox/layout.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import type { Exit } from './answer.ts';
import type { CommandHook } from './config.ts';
import { originalScripts, refuseIfChanged, usersScripts } from './scripts.ts';
import { commandLineOf, isUnsandboxed } from './sources.ts';

const REMEDY = "To run it outside the sandbox, the owner lists it under unsandboxedHooks in Muster's settings.json.";
const MAX_OUTPUT_LENGTH = 4 * 2 ** 20;

/** A supervisor has one output, so the errors follow it after a NUL. `cat` gives the hook a /dev/stdin that it can open. */
const WRAPPER = `{ errors=$(cat 2>/dev/null | bash --norc -c "$MUSTER_HOOK" 2>&1 >&3 3>&-); code=$?; } 3>&1
printf '\\0%s' "$errors"; exit $code`;

/** A script that begins its output with this line goes on in the background. */
const ASYNC_LINE = /^\{\s*"async"\s*:\s*true\b.*\n/;

export interface Running extends Pick<Moment, 'epoch' | 'signal'> {
  /** Says that nothing is to wait for the hook. */
  detach(): void;
}

function scriptOf({ command, args }: CommandHook, variables: Record<string, string>): string {
  if (!args) return command;
  const fill = (word: string): string => word.replace(/\$\{(\w+)\}/g, (written, name) => variables[name] ?? written);
  return [command, ...args].map((word) => quote(fill(word))).join(' ');
}

export async function runHookCommand(
  host: Host,
  hook: CommandHook,
  input: HookInput,
  scope: Scope,
  { epoch, signal, detach }: Running,
): Promise<Exit> {
  const { plugin } = hook;
  const sandbox = host.use(createSandbox);
  const isSandboxed = scope.permissions !== 'unrestricted' && !isUnsandboxed(host, hook);
  if (isSandboxed && !(await sandbox.status()).available)
    throw new Error(`It was not run, because this computer has no sandbox. ${REMEDY}`);
  refuseIfChanged(host, hook, scope);
  if (plugin) mkdirSync(plugin.dataFolder, { recursive: true });
  const variables = { CLAUDE_PROJECT_DIR: scope.project, ...(plugin && variablesOf(plugin)) };

  let output = '';
  let code: number | string = '';
  const notes = new Set<string>();
  const start = async (confinement: Confinement) =>
    (code = await runInGroup({
      ...confinement,
      command: WRAPPER,
      variables: { ...confinement.variables, ...variables, MUSTER_HOOK: scriptOf(hook, variables) },
      signal,
      onInput: (stream) => stream.end(`${JSON.stringify(input)}\n`),
      onText(text) {
        if (output.length <= MAX_OUTPUT_LENGTH) output += text;
        if (ASYNC_LINE.test(output.slice(0, 200))) detach();
      },
    }));

  function confine(context: ToolContext): Promise<unknown> {
    const readable = [dirname(input.transcript_path), ...usersScripts(hook, scope, host.dataFolder)];
    const areas = [...readable, ...(plugin ? [plugin.folder] : [])].map((path): Area => ({ path, access: 'read' }));
    if (plugin) areas.push({ path: plugin.dataFolder, access: 'write' });
    const originals = scope.checkout ? originalScripts(hook, scope.project) : [];
    const read = new Map(originals.map((path) => [path, path]));
    // A note's first sentence is the cause. The rest is advice for an agent.
    const note = (text: string): void => void notes.add(text.replace(/(?<=\.) .*/s, ''));
    return sandbox.confine({ context, command: commandLineOf(hook), areas, read, note }, start);
  }
  const openShell = () => startShell({ folder: scope.workspace, environment: unconfinedEnvironment(host.secrets()) });

  const consent: ToolContext['consent'] = async ({ target }) => {
    notes.add(`The sandbox keeps it from ${target}, which is not an allowed host.`);
    throw new Refusal('forbidden', 'A hook reaches only the allowed hosts.');
  };
  const middleware = [...(host.isServer ? [host.use(createCheckpoints)] : []), host.use(createApprovedContent)];
  const work: PreparedCall = {
    action: { kind: isSandboxed ? 'command' : 'escalate', target: commandLineOf(hook) },
    run: (context) => (isSandboxed ? confine(context) : start({ openShell })).then(() => ''),
  };
  await runAsCommand(middleware, { ...scope, epoch, signal, consent }, work);

  if (typeof code !== 'number') throw new Error('It was killed by a signal.');
  if (output.length > MAX_OUTPUT_LENGTH) throw new Error('It printed over 4 MB.');
  const [stdout = '', errors = ''] = output.replace(ASYNC_LINE, '').split(/\0(?=[^\0]*$)/);
  return { code, stdout, stderr: code === 0 || notes.size === 0 ? errors : [errors, ...notes, REMEDY].join('\n') };
}
