// Bare `muster`: an ordinary client, of the running server or else of one that it starts for itself.
import { once } from 'node:events';
import { messageOf } from '../../../shared/util/text.ts';
import type { Options } from '../../app/options.ts';
import { mentionWaiting } from '../approve.ts';
import { onDemandServer } from '../on-demand-server.ts';
import { stopRequest } from '../stop-request.ts';
import { type Choice, chosenConversation } from '../terminal/conversations.ts';
import { openTerminal } from '../terminal/open-terminal.ts';
import { note, warning } from '../terminal/output/blocks.ts';
import { asWrongUsage } from '../usage.ts';
import { Commands } from './commands.ts';
import { Session } from './session.ts';

/** A second Ctrl-C within this time leaves. */
const AGAIN_MS = 2000;

export async function interactive(options: Options & Choice): Promise<void> {
  const leaving = new AbortController();
  const quit = (): void => leaving.abort();
  const left = once(leaving.signal, 'abort');
  const stopped = stopRequest();
  void stopped.then(quit);
  let session: Session | undefined;
  let commands: Commands | undefined;
  let interruptedAt = 0;

  const terminal = await openTerminal(options, process.stdin, {
    send: async (text, to) => session?.send(text, to),
    command: (typed) => commands?.find(typed),
    completions: (typed) => commands?.completions(typed) ?? [],
    status: () => (isLeaving() ? ['Ctrl-C again leaves'] : (session?.status() ?? [])),
    stop,
    interrupt,
  });

  function isLeaving(): boolean {
    return Date.now() - interruptedAt < AGAIN_MS;
  }
  function stop(): void {
    const conversation = terminal.isAtWork && session?.conversation;
    if (conversation)
      session?.client.request('stop', { conversation }).catch((error) => terminal.print(warning(messageOf(error))));
  }
  function interrupt(key: string): void {
    if (key === 'ctrl-d' || isLeaving()) quit();
    else if (terminal.composer.editor.text) terminal.composer.set('');
    else {
      stop();
      interruptedAt = Date.now();
      setTimeout(() => terminal.drawSoon(), AGAIN_MS);
    }
  }

  const { withClient, finished } = onDemandServer(options, stopped);
  try {
    await withClient(async (client, address) => {
      session = new Session(terminal, client, address, options);
      commands = new Commands(session, quit);
      const chosen = await chosenConversation(address, options);
      await session.greet();
      if (chosen && options.permissions)
        await client.request('configure', { conversation: chosen, permissions: options.permissions });
      if (chosen) await session.open(chosen);
      if (options.resume === true) terminal.composer.set('/open ');
      terminal.listen();
      await left;
      const goesOn = terminal.isAtWork && !address.passing ? 'The team goes on working. ' : '';
      if (session.conversation) terminal.print(note(`${goesOn}To return: muster --resume ${session.conversation}`));
    }).finally(() => terminal.close());
  } catch (error) {
    throw asWrongUsage(error);
  } finally {
    await finished();
    mentionWaiting(options);
  }
}
