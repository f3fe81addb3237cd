import { DEMO_JOB } from '../../shared/client/demo.ts';
import type { CommandOf } from '../../shared/protocol/commands.ts';
import { goTo } from '../app/route.ts';
import { withFiles } from '../composer/attachments.ts';
import { connection } from '../session/session.ts';

export type Choices = Omit<CommandOf<'create'>, 'type' | 'id'>;

export async function startConversation(
  choices: Choices,
  text: string,
  files: File[] = [],
  paths?: string[],
): Promise<string> {
  const { conversation } = await connection.request('create', choices);
  try {
    await connection.request('send', { conversation, ...(await withFiles(conversation, text, files, paths)) });
  } catch (error) {
    // The draft stays, and trying again must not leave empty conversations behind.
    await connection.request('delete', { conversation });
    throw error;
  }
  return conversation;
}

export const startDemo = async (): Promise<void> => goTo(await startConversation({ demo: true }, DEMO_JOB));
