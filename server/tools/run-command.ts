import { z } from 'zod';
import type { Tool } from '../team/ports.ts';
import { runInGroup } from '../workspace/processes.ts';
import { commandEnvironment } from '../workspace/secrets.ts';
import { withNote } from './cut.ts';
import type { Workbench } from './workbench.ts';

const FOREGROUND_SECONDS = 600;
/** Long enough for a command that fails at once to say so in its own result. */
const DETACH_AFTER_MS = 1000;
/** Node runs a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const parameters = z.object({
  command: z.string(),
  background: z
    .boolean()
    .optional()
    .describe("Return now and get the exit as a message. A member's final reply does not wait for it"),
  timeout: z.number().positive().optional().describe('Seconds. Default 600; none in the background'),
});

export const runCommand = ({ secrets, output }: Workbench): Tool<z.infer<typeof parameters>> => ({
  name: 'run_command',
  description:
    'Run a command in a new bash in the workspace, with no input. Returns its output and exit code. Whatever it leaves running is killed, so start servers with background, not &.',
  parameters,
  access: 'command',
  action: ({ command }) => ({ kind: 'escalate', target: command }),
  detaches: ({ background }) => background === true,
  async run({ command, background, timeout = background ? undefined : FOREGROUND_SECONDS }, context) {
    const captured = output.capture(context);
    const expiry = new AbortController();
    const signal = AbortSignal.any([context.signal, expiry.signal]);
    function detach(): void {
      const note = `Still running in the background. Its exit will reach you as a message. For its output so far, use read_file with path ${captured.path}.`;
      if (!signal.aborted) context.detach(withNote(captured.text(), note));
    }
    const timers = [
      background ? setTimeout(detach, DETACH_AFTER_MS) : undefined,
      timeout ? setTimeout(() => expiry.abort(), Math.min(timeout * 1000, LONGEST_TIMER_MS)) : undefined,
    ];

    const environment = commandEnvironment(secrets());
    const running = runInGroup({ command, folder: context.workspace, environment, signal, onText: captured.write });
    const ending = await running.finally(() => {
      timers.forEach(clearTimeout);
      captured.close();
    });

    const report = (note: string) => withNote(captured.text(), note);
    if (ending === 0) return report('Exit code 0.');
    if (ending === 'killed') throw new Error(report('Killed by a signal.'));
    if (ending !== 'stopped') throw new Error(report(`Exit code ${ending}.`));
    if (context.signal.aborted) throw new Error(report('Stopped before it finished.'));
    throw new Error(report(`Timed out after ${timeout} s. If it needs longer, raise timeout or use background.`));
  },
});
