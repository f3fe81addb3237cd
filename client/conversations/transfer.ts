import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import type { MessageRow } from '../../shared/transcript/rows.ts';
import { clip } from '../../shared/util/text.ts';
import { closeOverlays } from '../app/layout.ts';
import { goTo } from '../app/route.ts';
import { handedOver } from '../conversation/live-conversation.ts';
import { download, inWorkspace, readApi } from '../session/api.ts';
import { connection, tabWorkspace } from '../session/session.ts';

const EXTENSIONS = { markdown: 'md', jsonl: 'jsonl' };

export const exportConversation = (id: string, title: string, format: keyof typeof EXTENSIONS): Promise<unknown> =>
  download(`conversations/${id}/export?format=${format}`, `${title}.${EXTENSIONS[format]}`);

/** The copy gets a title of its own, so that the two can be told apart. With `before`, it ends ahead of that message. */
export async function forkConversation(id: string, title: string, before?: MessageRow): Promise<void> {
  const { conversation } = await connection.request('fork', { conversation: id, seq: before?.seq });
  await connection.request('rename', { conversation, title: clip(`Fork of ${title}`, INPUT_LIMITS.titleLength) });
  if (before) handedOver.set(conversation, before.mail);
  closeOverlays();
  goTo(conversation);
}

export async function importConversation(file: File): Promise<void> {
  const route = inWorkspace('conversations/import', tabWorkspace());
  goTo((await readApi<{ conversation: string }>(route, 'POST', file)).conversation);
}
