import { describeRefused } from '../../../shared/client/attendant.ts';
import type { Client } from '../../../shared/client/client.ts';
import { RunError, type RunResult, type Send } from '../../../shared/client/run.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { printable } from '../../../shared/util/printable.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Options } from '../../app/options.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { hostOf, waitingNotice } from '../approve.ts';
import { onDemandServer } from '../on-demand-server.ts';
import { stopRequest } from '../stop-request.ts';
import { WrongUsage } from '../usage.ts';
import { AgentTree } from './agent-tree.ts';
import { attendTerminal } from './attendant.ts';
import { Keyboard, terminalInput } from './keyboard.ts';
import { PipedInput } from './piped-input.ts';
import { createSandboxNotice } from './sandbox-notice.ts';

interface RunOptions extends Options {
  json?: boolean;
  role?: string;
  model?: string;
  workflow?: string;
}

/** `muster run` is an ordinary client, of the running server or else of one that it starts for itself. */
export async function run(task: string, options: RunOptions): Promise<void> {
  const { role, workspace, permissions, model, workflow, json } = options;
  const piped = process.stdin.isTTY ? undefined : new PipedInput();
  const text = (await piped?.joinedTo(task)) ?? task;

  const stop = new AbortController();
  const stopped = stopRequest().then(() => stop.abort(new Error('Stopped before the team began.')));
  const { withClient, finished } = onDemandServer(options, stopped);
  const tree = new AgentTree();
  const terminal = terminalInput();
  const keyboard = terminal && new Keyboard(terminal, tree, sendTyped);
  let send: Send | undefined;
  let lostInput: unknown;

  function sendTyped(line: string): void {
    const [, to, words = line] = /^@([\p{L}\p{N}_-]+)[,:]?\s+(.+)/u.exec(line) ?? [];
    send?.(words, to).catch((error: unknown) => tree.log(`Not sent: ${line}\n${messageOf(error)}`));
  }
  function onStart(given: Send): void {
    send = given;
    piped?.follow(send, (error) => {
      lostInput ??= error;
    });
    // The program that writes to the pipe may need the keyboard, as for a password.
    void Promise.resolve(piped?.ended()).then(() => keyboard?.listen());
  }
  function finish(): void {
    const unsent = keyboard?.close();
    if (unsent) tree.log(`Not sent, because the run ended first: ${unsent}`);
    if (piped && !piped.isDelivered)
      tree.log(
        'The run ended before its input did, so the team has not seen the rest. Give slow input as a file, or no input with < /dev/null.',
      );
    tree.finish();
  }
  function print(answer: string | undefined): void {
    if (!json && answer !== undefined) console.log(process.stdout.isTTY ? printable(answer) : answer);
  }

  function runOn(client: Client, address: Address): Promise<RunResult> {
    const notice = createSandboxNotice(address, (line) => tree.log(line));
    const attendance = keyboard && process.stderr.isTTY ? attendTerminal(keyboard, notice.shown) : {};
    function onFrame(frame: FeedFrame, state: TeamState): void {
      tree.onFrame(frame, state);
      notice.onFrame(frame);
      if (json && frame.type === 'event') console.log(JSON.stringify(frame));
    }
    const fields = { role, workspace, permissions, model, workflow, onStart, onFrame, signal: stop.signal };
    return client.run(text, { ...fields, ...attendance }).finally(notice.shown);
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
    throw error instanceof Refusal && error.code === 'not_found' ? new WrongUsage(error.message) : error;
  } finally {
    await finished();
    const waiting = unlessFails(() => waitingNotice(hostOf(options)));
    if (waiting) console.error(waiting);
  }
}
