import type { FeedFrame } from '../../shared/frames.ts';
import { printable } from '../../shared/printable.ts';
import { Refusal } from '../../shared/refusal.ts';
import { RunError } from '../../shared/run.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { AgentTree } from './agent-tree.ts';
import { attendTerminal } from './attendant.ts';
import { type Options, stopRequest } from './claim.ts';
import { WrongUsage } from './usage.ts';
import { createVisits } from './visits.ts';

interface RunOptions extends Options {
  json?: boolean;
  role?: string;
  model?: string;
  workflow?: string;
}

/** `muster run` is an ordinary client, of the running server or else of one that it starts for itself. */
export async function run(task: string, options: RunOptions): Promise<void> {
  const { role, workspace, permissions, model, workflow, json } = options;
  const stop = new AbortController();
  const stopped = stopRequest().then(() => stop.abort(new Error('Stopped before the team began.')));
  const { visit, over } = createVisits(options, stopped);
  let tree: AgentTree | undefined;

  function onFrame(frame: FeedFrame, state: TeamState): void {
    tree ??= new AgentTree(state);
    if (frame.type === 'delta' && frame.channel !== 'tool') tree.onDelta(frame.agent, frame.offset, frame.text);
    if (frame.type !== 'event') return;
    tree.onEvent(frame.event);
    if (json) console.log(JSON.stringify(frame));
  }
  function print(answer: string | undefined): void {
    if (!json && answer !== undefined) console.log(process.stdout.isTTY ? printable(answer) : answer);
  }

  const fields = { role, workspace, permissions, model, workflow, onFrame, signal: stop.signal };
  try {
    const running = visit((client) => client.run(task, { ...fields, ...attendTerminal(() => tree) }));
    print((await running.finally(() => tree?.finish())).answer);
  } catch (error) {
    if (error instanceof RunError) print(error.answer);
    throw error instanceof Refusal && error.code === 'not_found' ? new WrongUsage(error.message) : error;
  } finally {
    await over();
  }
}
