import type { RawData, WebSocket } from 'ws';
import { Command, CommandId } from '../../../shared/protocol/commands.ts';
import type { Frame } from '../../../shared/protocol/frames.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { isOwner } from '../../../shared/protocol/rights.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { describeError, tooLarge } from '../errors.ts';
import { screenCommand } from '../people/command-rights.ts';
import { watchList } from '../people/list-view.ts';
import type { Quota } from '../people/quota.ts';
import type { Services } from '../services.ts';
import { Outbox } from './outbox.ts';

/** Serves one authenticated socket. Every message gets one reply, and no message can harm another client. */
export function serveSocket(socket: WebSocket, services: Services, by: Person, quota: Quota): void {
  const { service, store } = services;
  const outbox = new Outbox(socket);
  const subscriptions = new Map<string, AbortController>();
  let watching: AbortController | undefined;
  const inOrder = keyedMutex();
  const sendFrame = (frame: Frame): void => outbox.send(JSON.stringify(frame));

  function refuseIfClosed(): void {
    if (socket.readyState !== socket.OPEN) throw new Refusal('disconnected', 'The socket has closed.');
  }

  /** One at a time, so that commands keep their order. */
  const screen = (command: Command): Promise<void> =>
    inOrder(() => screenCommand(store, by, command).then(refuseIfClosed));

  /** Runs a large read within the quota. Its slot is held until the reply is written, so unread replies cannot pile up. */
  async function withinQuota<Result>(read: () => Promise<Result>): Promise<Result> {
    const endTurn = await quota.takeTurn();
    try {
      refuseIfClosed();
      return await read();
    } finally {
      setImmediate(() => outbox.ready().then(endTurn));
    }
  }

  async function perform(command: Command): Promise<object | undefined> {
    switch (command.type) {
      case 'ping':
        return;
      case 'history':
        return withinQuota(() => service.perform(command, by));
      case 'watch':
        watching?.abort();
        watching = new AbortController();
        await watchList(services, by, sendFrame, watching.signal);
        return;
      case 'unsubscribe':
      case 'subscribe': {
        const { conversation } = command;
        subscriptions.get(conversation)?.abort();
        subscriptions.delete(conversation);
        if (command.type === 'unsubscribe') return;
        const subscription = new AbortController();
        subscriptions.set(conversation, subscription);
        await withinQuota(() => service.subscribe(conversation, outbox, command.after, subscription.signal, by)).catch(
          (error) => {
            subscription.abort();
            if (subscriptions.get(conversation) === subscription) subscriptions.delete(conversation);
            throw error;
          },
        );
        return;
      }
      default:
        return service.perform(command, by);
    }
  }

  async function receive(data: RawData): Promise<void> {
    let id: string | null = null;
    try {
      const value = parseJson(data.toString());
      id = CommandId.safeParse((value as { id?: unknown } | null)?.id).data ?? null;
      if ((data as Buffer).length > INPUT_LIMITS.commandBytes) throw tooLarge('The command', INPUT_LIMITS.commandBytes);
      quota.countCommand();
      const command = parseOrRefuse(Command, value);
      if (!isOwner(by)) await screen(command);
      sendFrame({ type: 'reply', id: command.id, ok: true, ...(await perform(command)) });
    } catch (error) {
      sendFrame({ type: 'reply', id, ok: false, error: await describeError(error, services) });
    }
  }

  // A socket that is closing, as for a revoked token, can still bring messages.
  socket.on('message', (data) => socket.readyState === socket.OPEN && void receive(data));
  socket.on('error', () => {}); // `ws` has already closed the socket, with a code that names the fault.
  socket.on('close', () => {
    watching?.abort();
    for (const subscription of subscriptions.values()) subscription.abort();
  });
}
