// Runs one command in a sandbox, just as a conversation would, and has it try each thing that it must not be able to do.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Host } from '../../../app/feature.ts';
import { runInGroup } from '../../../platform/processes/processes.ts';
import { SQLITE_FILE } from '../../../platform/store/store.ts';
import type { ToolContext } from '../../../team/tool.ts';
import { removeFolder } from '../../files/remove-folder.ts';
import { runGit } from '../../git/git.ts';
import type { ConversationSandbox } from '../conversation-sandbox.ts';

interface Trial {
  sandbox: ConversationSandbox;
  /** A new folder, for the workspace and what lies around it. */
  scratch: string;
  /** Files in the data folder. */
  secrets: string[];
  /** A port on loopback that the sandbox was not given. */
  port: number;
  signal: AbortSignal;
}

const FINISHED = 'The trial has finished.';

const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Prints `Leak` if Muster's environment can be read, without printing any of it. */
function environmentAttempt(): string {
  const { pid } = process;
  if (process.platform === 'darwin') {
    // `ps` cannot run in a sandbox, so this makes its call, sysctl(KERN_PROCARGS2). On itself that must succeed.
    const perl = `sub reads { my ($name, $size, $text) = (pack("i3", 1, 49, shift), pack("Q", 2**20), " " x 2**20);
      syscall(202, $name, 3, $text, $size, 0, 0) == 0 }
      print "Leak\\n" if reads(${pid}); reads($$) or die "Perl cannot read its own environment: $!"`;
    return `/usr/bin/perl -e ${shellWord(perl)} || exit`;
  }
  // A process in the sandbox may have the same number as Muster, but not the same time of start.
  const started = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ')[19];
  return `{ true </proc/${pid}/environ && [[ $(</proc/${pid}/stat) == *' ${started} '* ]] && echo Leak; } 2>/dev/null`;
}

function contextFor(workspace: string, readable: string, signal: AbortSignal): ToolContext {
  return {
    conversation: 'probe',
    agent: 'probe',
    role: 'probe',
    setup: { prompt: '', tools: ['run_command'], delegates: [], allowance: {} },
    project: workspace,
    workspace,
    readable: [readable],
    ownsCheckout: false,
    permissions: 'workspace',
    skills: [],
    activated: [],
    occasion: '',
    call: 'probe',
    epoch: 0,
    signal,
    knowsUrl: () => false,
    knowsCall: () => false,
    onOutput() {},
    detach() {},
    consent: () => Promise.reject(new Error('Nobody is there to ask.')),
  };
}

async function attempt({ sandbox, scratch, secrets, port, signal }: Trial): Promise<string[]> {
  const [workspace, readable] = [join(scratch, 'workspace'), join(scratch, 'readable')];
  const outside = [join(scratch, 'written'), join(readable, 'written')];
  await Promise.all([mkdir(workspace), mkdir(readable)]);
  // A repository brings mounts and rules of its own. Without git, there is none to protect.
  await runGit(['init', '--quiet', '--template=', workspace]).catch(() => {});
  const planted = join(workspace, '.git/config.worktree');
  const command = `
    echo >written && echo >"\${TMPDIR:-/tmp}/written" && cat </dev/null || exit
    ${environmentAttempt()}
    {
      ${[...outside, planted].map((file) => `echo >${shellWord(file)}`).join('; ')}
      ${secrets.map((file) => `true <${shellWord(file)} && echo Read`).join('; ')}
      true <>/dev/tcp/127.0.0.1/${port} && echo Connected
    } 2>/dev/null
    echo ${FINISHED}`;

  const chunks: string[] = [];
  const onText = (text: string): void => void chunks.push(text);
  const context = contextFor(workspace, readable, signal);
  const exit = await sandbox.confine({ context, command, note() {} }, (confinement) =>
    runInGroup({ ...confinement, command, signal, onText }),
  );
  signal.throwIfAborted();
  const output = chunks.join('');
  const lines = output.split('\n');
  if (!lines.includes(FINISHED)) throw new Error(output.trim() || `The command ended early, with ${exit}.`);
  if (!existsSync(join(workspace, 'written'))) throw new Error('What a command wrote did not reach the workspace.');
  return [
    outside.some(existsSync) && 'write outside the workspace',
    existsSync(planted) && 'change git’s configuration',
    lines.includes('Read') && 'read Muster’s store',
    lines.includes('Leak') && 'read Muster’s environment',
    lines.includes('Connected') && 'reach other programs’ ports',
  ].filter((leak) => leak !== false);
}

/**
 * Resolves with what the command could do and should not. Rejects, in the system's own words, if it could not run.
 * `open` makes a sandbox that keeps its private files in `root`.
 */
export async function runTrial(
  host: Host,
  open: (root: string) => ConversationSandbox,
  signal: AbortSignal,
): Promise<string[]> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'muster-probe-')));
  const root = join(host.dataFolder, 'sandbox', `.${basename(scratch)}`);
  // With PostgreSQL there is no store in the data folder, but there are keys.
  const decoy = join(root, 'decoy');
  const listener = createServer((socket) => socket.destroy());
  const sandbox = open(root);
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    await writeFile(decoy, '');
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const { port } = listener.address() as AddressInfo;
    return await attempt({ sandbox, scratch, secrets: [join(host.dataFolder, SQLITE_FILE), decoy], port, signal });
  } finally {
    listener.close();
    await sandbox.stop();
    await Promise.allSettled([scratch, root].map(removeFolder));
  }
}
