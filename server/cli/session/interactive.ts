// Bare `muster`: an ordinary client, of the running server or else of one that it starts for itself.
import type { Client } from '../../../shared/client/client.ts';
import type { ListFrame } from '../../../shared/protocol/frames.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Options } from '../../app/options.ts';
import { type Address, DataFolder } from '../../platform/data/data-folder.ts';
import { mentionWaiting } from '../approve.ts';
import { onDemandServer } from '../on-demand-server.ts';
import { stopRequest } from '../stop-request.ts';
import { type Choice, returnTo } from '../terminal/conversations.ts';
import { openTerminal } from '../terminal/open-terminal.ts';
import { note, warning } from '../terminal/output/blocks.ts';
import { asWrongUsage } from '../usage.ts';
import { Commands } from './commands.ts';
import { Session } from './session.ts';

/** A second Ctrl-C in an empty field leaves within this time. */
const AGAIN_MS = 2000;

export async function interactive(options: Options & Choice): Promise<void> {
  let session: Session | undefined;
  let commands: Commands | undefined;
  let interruptedAt = 0;
  let isOnline = true;
  let isOver = false;
  /** Ends the use of the present server. */
  let disconnect = (): void => {};

  const stopped = stopRequest();
  void stopped.then(quit);
  const { withClient, finished } = onDemandServer(options, stopped);
  const terminal = await openTerminal(process.stdin, {
    send,
    command: (typed) => commands?.find(typed),
    completions: (typed) => [...(commands?.completions(typed) ?? []), ...(session?.files.options(typed) ?? [])],
    status,
    stop,
    interrupt,
  });

  function quit(): void {
    isOver = true;
    disconnect();
  }

  /** A message that waited for the server would be out of sight, and lost on leaving. A refused one stays in the field. */
  async function send(text: string, to?: string): Promise<void> {
    if (!isOnline) throw new Error('The server is away. Send it again when it is back, or leave and run muster again.');
    await session?.send(text, to);
  }

  function status(): string[] {
    if (Date.now() - interruptedAt < AGAIN_MS) return ['Ctrl-C again leaves'];
    return isOnline ? (session?.status() ?? []) : ['The server is away. Reconnecting'];
  }

  function stop(): void {
    const conversation = terminal.isAtWork && session?.conversation;
    if (conversation)
      session?.client.request('stop', { conversation }).catch((error) => terminal.print(warning(messageOf(error))));
  }

  function interrupt(key: string): void {
    if (terminal.composer.editor.text) terminal.composer.set('');
    else if (key === 'ctrl-d' || Date.now() - interruptedAt < AGAIN_MS) quit();
    else {
      stop();
      interruptedAt = Date.now();
      setTimeout(() => terminal.drawSoon(), AGAIN_MS);
    }
  }

  function onOnline(online: boolean): void {
    isOnline = online;
    terminal.drawSoon();
    if (!online && session && isGoneForGood(session.address)) disconnect();
  }

  /**
   * The server of another terminal's command does not come back, and `muster serve` may do so on another port. A
   * `muster run` that starts meanwhile is left alone, since it would have to stay up for this session.
   */
  function isGoneForGood({ url, passing }: Address): boolean {
    const next = new DataFolder(options.data).address();
    return passing || (next !== undefined && !next.passing && next.url !== url);
  }

  function onList(frame: ListFrame): void {
    // The conversation's own frame, which says so, may be next in the same batch.
    if (frame.type === 'deleted' && frame.conversation === session?.conversation) setImmediate(() => session?.close());
  }

  async function converse(client: Client, address: Address): Promise<void> {
    const disconnected = new Promise<void>((resolve) => {
      disconnect = resolve;
    });
    const before = session;
    const conversation = before ? before.conversation : await returnTo(client, address, options);
    before?.close();
    session = new Session(terminal, client, address, { ...options, ...before?.terms });
    commands = new Commands(session, quit);
    if (!before) await session.check();
    await session.greet();
    if (conversation) await session.open(conversation);
    if (options.resume === true && !before) terminal.composer.set('/open ');
    terminal.listen();
    if (!isOver) await disconnected;
    if (!isOver) return;
    const goesOn = terminal.isAtWork && !address.passing ? 'The team goes on working. ' : '';
    if (session.conversation) terminal.print(note(`${goesOn}To return: muster --resume ${session.conversation}`));
    terminal.close();
  }

  try {
    // Each pass finds or starts a server. One that refuses the token has started again with a new one.
    while (!isOver) await withClient(converse, { onOnline, onList, onRefused: () => disconnect() }).then(finished);
  } catch (error) {
    throw asWrongUsage(error);
  } finally {
    terminal.close();
    await finished();
    mentionWaiting(options);
  }
}
