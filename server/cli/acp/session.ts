import { once } from 'node:events';
import type { AgentContext, ContentBlock, SessionModeState, StopReason } from '@agentclientprotocol/sdk';
import WebSocket from 'ws';
import type { LentServers } from '../../../shared/api/mcp.ts';
import { MODES } from '../../../shared/api/modes.ts';
import type { Client } from '../../../shared/client/client.ts';
import { Connection } from '../../../shared/client/connection.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { PERMISSION_MODES, type PermissionMode, USER } from '../../../shared/protocol/names.ts';
import type { Approval } from '../../../shared/protocol/records.ts';
import { owedBy } from '../../../shared/state/team-queries.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { log } from '../../platform/log.ts';
import type { onDemandServer } from '../on-demand-server.ts';
import { Feed } from './feed.ts';
import { lendServers } from './mcp-servers.ts';
import { messageFrom } from './prompt.ts';
import { permissionRequest } from './tool-calls.ts';

export type WithClient = ReturnType<typeof onDemandServer>['withClient'];

/** Leaves an approval or a question open. */
const undecided = (): Promise<never> => new Promise(() => {});

/** One conversation, as an editor has it open. */
export class Session {
  private readonly feed: Feed;
  private turn?: { abort: AbortController; ended: Promise<unknown> };
  private lingering?: AbortController;

  constructor(
    private readonly id: string,
    private readonly cwd: string,
    private readonly lent: LentServers,
    private readonly editor: AgentContext,
    private readonly withClient: WithClient,
  ) {
    // It fails only when the editor has left, which ends the command.
    this.feed = new Feed(cwd, (update) => editor.notify('session/update', { sessionId: id, update }).catch(() => {}));
  }

  /** Shows the conversation so far, and follows a team that is at work. */
  async open(): Promise<SessionModeState> {
    await this.withClient((client) => this.catchUp(client).then(() => this.linger()));
    return {
      currentModeId: this.feed.state.permissions,
      availableModes: PERMISSION_MODES.map((id) => ({ id, name: MODES[id].label, description: MODES[id].meaning })),
    };
  }

  async setMode(mode: string): Promise<void> {
    await this.withClient(async (client) => {
      await client.request('configure', { conversation: this.id, permissions: mode as PermissionMode });
      await this.catchUp(client);
    });
  }

  /** A prompt takes the place of one that is still being worked on. */
  prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const abort = new AbortController();
    const stopReason = this.cancel()
      .then(() => this.withClient((client, address) => this.takeTurn(client, address, blocks, abort.signal)))
      .catch((error: unknown) => {
        if (!abort.signal.aborted) throw error;
      })
      .then((): StopReason => (abort.signal.aborted ? 'cancelled' : 'end_turn'));
    this.turn = { abort, ended: stopReason.catch(() => {}) };
    return stopReason;
  }

  async cancel(): Promise<void> {
    this.turn?.abort.abort();
    await this.turn?.ended;
  }

  async close(): Promise<void> {
    await this.cancel();
    this.lingering?.abort();
  }

  private async takeTurn(client: Client, address: Address, blocks: ContentBlock[], signal: AbortSignal): Promise<void> {
    const { feed, id: conversation } = this;
    const { text, attachments } = await messageFrom(blocks, this.cwd, conversation, address);
    await this.catchUp(client);
    await lendServers(address, conversation, this.lent);

    const [open] = owedBy(feed.state, USER, 'question');
    feed.awaitsPrompt = true;
    await new Promise((endTurn, reject) => {
      client
        .run(text, {
          conversation,
          message: { to: open?.from, answers: open?.message, attachments },
          signal,
          onFrame: (frame) => feed.take([frame]),
          onApproval: (approval, settled) => this.askPermission(approval, settled),
          // The feed has shown the question. The user answers it with their next prompt.
          onQuestion(question) {
            if (question.message !== open?.message) endTurn(question);
            return undecided();
          },
        })
        .then(endTurn, reject);
    }).finally(() => {
      feed.awaitsPrompt = false;
      this.linger();
    });
  }

  private async askPermission(approval: Approval, cancellationSignal: AbortSignal) {
    const request = { sessionId: this.id, ...permissionRequest(approval, this.cwd) };
    const { outcome } = await this.editor.request('session/request_permission', request, { cancellationSignal });
    if (outcome.outcome === 'selected') {
      const remember = outcome.optionId === 'allow_always';
      return { allow: remember || outcome.optionId === 'allow_once', remember };
    }
    if (!cancellationSignal.aborted) void this.cancel();
    return undecided();
  }

  /** Shows what has happened since the editor was last told, as on the page. It is one batch, so what was rewound is left out. */
  private async catchUp(client: Client): Promise<void> {
    const frames: FeedFrame[] = [];
    let leave = (): void => {};
    await new Promise<void>((onLive, onError) => {
      const onFrames = (more: FeedFrame[]): number => frames.push(...more);
      leave = client.subscribe(this.id, { onFrames, onLive, onError }, this.feed.state.seq);
    });
    leave();
    this.feed.take(frames);
  }

  /** Between turns, as while a question is open or a background command runs, keeps the server up and the editor informed. */
  private linger(): void {
    const { feed } = this;
    const isAtRest = (): boolean =>
      ['idle', 'paused'].includes(feed.state.state) && feed.state.agents.every(({ jobs }) => jobs.length === 0);
    this.lingering?.abort();
    if (isAtRest()) return;
    const abort = new AbortController();
    this.lingering = abort;
    this.withClient(async (_, address) => {
      if (abort.signal.aborted) return;
      const end = (): void => abort.abort();
      // If a server that was joined goes away, the next prompt must be free to start another.
      const connection = new Connection({ ...address, WebSocket, onOnline: (online) => online || end() });
      function onFrames(frames: FeedFrame[]): void {
        feed.take(frames);
        if (isAtRest()) end();
      }
      connection.subscribe(this.id, { onFrames, onError: end }, feed.state.seq);
      await once(abort.signal, 'abort');
      connection.close();
    }).catch(log.error);
  }
}
