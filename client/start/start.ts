import type { CommandOf } from '../../shared/commands.ts';
import { goTo } from '../app/route.ts';
import { connection } from '../session/session.ts';

export async function startConversation(
  options: Omit<CommandOf<'create'>, 'type' | 'id'>,
  text: string,
): Promise<void> {
  const { conversation } = await connection.request('create', options);
  await connection.request('send', { conversation, text });
  goTo(conversation);
}

export const startDemo = (): Promise<void> =>
  startConversation({ demo: true }, 'The tests in this project fail. Find out why, fix it and have the fix reviewed.');
