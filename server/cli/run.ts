import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { applyEvent, emptyState } from '../../shared/apply-event.ts';
import { Connection } from '../../shared/connection.ts';
import type { FeedFrame } from '../../shared/frames.ts';
import { LEADER } from '../../shared/names.ts';
import type { Refusal } from '../../shared/refusal.ts';
import { AgentTree } from './agent-tree.ts';
import { Attendant } from './attendant.ts';
import { type Options, startOrJoin, stopRequest } from './claim.ts';
import { printable } from './terminal.ts';

interface RunOptions extends Options {
  json?: boolean;
  role?: string;
  model?: string;
  workflow?: string;
}

/** How long a joined server may be away, as for a restart, before the run gives up. */
const OFFLINE_MS = 30_000;

/** `muster run` is an ordinary client, of the running server or else of one that it starts for itself. */
export async function run(task: string, options: RunOptions): Promise<void> {
  const stopped = stopRequest();
  const { address, own } = await startOrJoin({ ...options, port: 0, passing: true });
  if (!own && options.roles.length > 0)
    console.error('Joined the running Muster, which has its own roles: --roles does not apply.');

  let giveUp: (error: Error) => void = () => {};
  const lost = new Promise<never>((_, reject) => {
    giveUp = reject;
  });
  let offline: NodeJS.Timeout | undefined;
  const onOnline = (online: boolean): void => {
    if (online) clearTimeout(offline);
    offline = online
      ? undefined
      : (offline ?? setTimeout(giveUp, OFFLINE_MS, new Error('The server went away. The conversation is kept.')));
  };
  const connection = new Connection({ ...address, WebSocket, onOnline });

  try {
    await Promise.race([converse(connection, task, options, stopped), lost]);
  } finally {
    connection.close();
    // Another `muster run`, or a browser, may have joined this process meanwhile.
    const othersLeft = async (): Promise<void> => {
      for (let waits = 0; own?.clients(); waits++) {
        if (waits === 50) console.error('Staying up for other clients that joined. Ctrl-C ends them.');
        await sleep(20);
      }
    };
    await Promise.race([othersLeft(), stopped]);
    await own?.close('Muster was shut down.');
  }
}

async function converse(
  connection: Connection,
  text: string,
  options: RunOptions,
  stopped: Promise<unknown>,
): Promise<void> {
  const { role, workspace, permissions, model, workflow, json } = options;
  const created = await connection
    .request('create', { role, workspace, permissions, model, workflow })
    .catch((error: Refusal) => {
      if (error.code !== 'not_found') throw error;
      console.error(`muster: ${printable(error.message)}`);
      process.exitCode = 2;
    });
  if (!created) return;
  const { conversation } = created;

  const state = emptyState();
  const tree = new AgentTree(state);
  let answer = '';
  const ended = new Promise<void>((resolve, reject) => {
    const attendant = new Attendant(connection, conversation, state, tree, reject);
    const onFrame = (frame: FeedFrame): void => {
      if (frame.type === 'delta' && frame.channel !== 'tool') tree.onDelta(frame.agent, frame.offset, frame.text);
      if (frame.type === 'problem') reject(new Error(frame.message));
      if (frame.type !== 'event') return;
      const { event } = frame;
      applyEvent(state, frame);
      tree.onEvent(event);
      if (json) console.log(JSON.stringify(frame));
      if (event.type === 'round.finished' && event.agent === LEADER && !event.discarded && event.text.trim())
        answer = event.text;
      if (event.type === 'conversation.state' && event.state === 'idle') resolve();
      if (event.type === 'conversation.state' && event.state === 'paused')
        reject(new Error(`The conversation paused. ${event.reason}`));
    };
    const onFrames = (frames: FeedFrame[]): void => {
      frames.forEach(onFrame);
      attendant.check();
    };
    connection.subscribe(conversation, { onFrames, onError: reject }, 0);
    connection.request('send', { conversation, text }).catch(reject);
    stopped.then(() => connection.request('stop', { conversation })).catch(reject);
  });
  await ended.finally(() => tree.finish());
  if (!json) console.log(process.stdout.isTTY ? printable(answer) : answer);
  if (state.workflow?.status === 'failed') throw new Error(`The workflow ${state.workflow.definition.name} failed.`);
  if (state.goal?.status === 'blocked') throw new Error('The goal is blocked.');
}
