import { describeRefused } from '../../../shared/client/attendant.ts';
import type { Client } from '../../../shared/client/client.ts';
import { RunError, type RunResult, type Send } from '../../../shared/client/run.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { printable } from '../../../shared/util/printable.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Options } from '../../app/options.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { mentionWaiting } from '../approve.ts';
import { onDemandServer } from '../on-demand-server.ts';
import { stopRequest } from '../stop-request.ts';
import { type Choice, returnTo } from '../terminal/conversations.ts';
import { attendance } from '../terminal/input/attendance.ts';
import { openTerminal } from '../terminal/open-terminal.ts';
import { warning } from '../terminal/output/blocks.ts';
import { createSandboxNotice } from '../terminal/sandbox-notice.ts';
import { trustNotice } from '../terminal/trust-notice.ts';
import { asWrongUsage } from '../usage.ts';
import { costsOf } from './cost-table.ts';
import { isInBackground, terminalInput } from './keyboard-access.ts';
import { PipedInput } from './piped-input.ts';
import { ProgressLog } from './progress-log.ts';

interface RunOptions extends Options, Choice {
  json?: boolean;
  costs?: boolean;
}

/** While the keyboard is taken, Ctrl-C is only a key. */
const interrupt = (): boolean => process.kill(process.pid, 'SIGINT');

/** `muster run` is an ordinary client, of the running server or else of one that it starts for itself. */
export async function run(task: string, options: RunOptions): Promise<void> {
  const { role, workspace, permissions, model, workflow, json } = options;
  const piped = process.stdin.isTTY ? undefined : new PipedInput();
  const text = (await piped?.joinedTo(task)) ?? task;

  const stop = new AbortController();
  const stopped = stopRequest().then(() => stop.abort(new Error('Stopped before the team began.')));
  const { withClient, finished } = onDemandServer(options, stopped);
  let send: Send | undefined;
  let lostInput: unknown;
  let costs: string | undefined;
  const input = terminalInput();
  const controls = { send: async (words: string, to?: string) => send?.(words, to), stop: interrupt, interrupt };
  const terminal = process.stderr.isTTY ? await openTerminal(input, controls) : undefined;
  const view = terminal ?? new ProgressLog();
  const warn = (words: string): void => view.print(warning(words));

  function onStart(given: Send): void {
    send = given;
    piped?.follow(send, (error) => {
      lostInput ??= error;
    });
    if (input) void listen();
  }
  async function listen(): Promise<void> {
    // The program that writes to the pipe may need the keyboard, as for a password.
    await piped?.ended();
    if (!(await isInBackground())) terminal?.listen();
  }
  function finish(): void {
    const unsent = terminal?.composer.editor.text;
    if (unsent) warn(`Not sent, because the run ended first: ${unsent}`);
    if (piped && !piped.isDelivered)
      warn(
        'The run ended before its input did, so the team has not seen the rest. Give slow input as a file, or no input with < /dev/null.',
      );
    view.close();
    if (costs) console.error(costs);
  }
  function print(answer: string | undefined): void {
    const isOnScreen = terminal && process.stdout.isTTY;
    if (!json && !isOnScreen && answer !== undefined) console.log(process.stdout.isTTY ? printable(answer) : answer);
  }
  function printFrame(frame: FeedFrame): void {
    // While the terminal is open, `console` prints above its live rows.
    if (process.stdout.isTTY) console.log(JSON.stringify(frame));
    else process.stdout.write(`${JSON.stringify(frame)}\n`);
  }

  async function mentionUntrusted(address: Address): Promise<void> {
    const notice = await trustNotice(address, workspace, 'as "muster check" explains');
    if (notice) warn(notice);
  }

  async function runOn(client: Client, address: Address): Promise<RunResult> {
    const conversation = await returnTo(client, address, options);
    // The run itself reports a server or a workspace that is gone.
    const mentioning = conversation ? undefined : mentionUntrusted(address).catch(() => {});
    const notice = createSandboxNotice(address, warn);
    function onFrame(frame: FeedFrame): void {
      view.onFrame(frame);
      notice.onFrame(frame);
      if (json && frame.type === 'event') printFrame(frame);
    }
    const fields = { conversation, role, workspace, permissions, model, workflow, onStart, onFrame };
    const attending = terminal && input ? attendance(terminal, notice.shown) : {};
    const running = client.run(text, { ...fields, ...attending, signal: stop.signal }).finally(notice.shown);
    // Work that ended badly was paid for too.
    const ended: Partial<RunResult> = await running.catch((error) => error);
    await mentioning;
    if (options.costs && ended.conversation) costs = await costsOf(address, ended.conversation);
    return running;
  }

  try {
    const { answer, refused } = await withClient(runOn).finally(finish);
    print(answer);
    if (refused.length > 0)
      throw new Error(
        `${describeRefused(refused)}\nRun it on a terminal, or allow more with --permissions or in the role.`,
      );
    if (lostInput) throw new Error(`Some piped input did not reach the team. ${messageOf(lostInput)}`);
  } catch (error) {
    if (error instanceof RunError) print(error.answer);
    throw asWrongUsage(error);
  } finally {
    await finished();
    mentionWaiting(options);
  }
}
