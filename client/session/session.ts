import type { Listing, ServerStatus } from '../../shared/api/conversations.ts';
import { Connection } from '../../shared/client/connection.ts';
import type { ListFrame } from '../../shared/protocol/frames.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { whyNotWorkIn } from '../../shared/protocol/rights.ts';
import { messageOf } from '../../shared/util/text.ts';
import { attempt } from '../ui/failure.tsx';
import { createStore } from '../ui/store.ts';
import { readApi } from './api.ts';
import { linkedWorkspace, savedToken } from './token.ts';
import { adoptUnnamedDrafts } from './unnamed-drafts.ts';

interface Session {
  status?: ServerStatus;
  /** Why the app cannot be shown at all. */
  barrier?: string;
  offline: boolean;
  /** The most recently active first. */
  conversations: Listing[];
  /** That list has arrived. */
  listed: boolean;
  /** The conversations that were deleted or unshared while this page was open. */
  gone: string[];
}

export const session = createStore<Session>({ offline: false, conversations: [], listed: false, gone: [] });

/** Open before the app is shown. */
export let connection: Connection;

const RETRY_MS = 1000;
const WRONG_TOKEN = 'This server did not accept the access token. It may have been revoked.';
const REVOKED = 'Your access has ended: this token was revoked or replaced.';

export async function openSession(): Promise<void> {
  const token = savedToken();
  if (!token) return session.set({ barrier: 'This browser has no access token yet.' });
  try {
    const status = await readApi<ServerStatus>('status');
    await adoptUnnamedDrafts(status.you);
    connection = new Connection({ url: location.origin, token, WebSocket, onOnline, onList, onRefused });
    // A forgotten tab must not hold back notifications.
    const followVisibility = (): void => connection.setAway(document.hidden);
    document.addEventListener('visibilitychange', followVisibility);
    followVisibility();
    session.set({ status, barrier: undefined });
  } catch (error) {
    const code = error instanceof Refusal && error.code;
    session.set({ barrier: code === 'unauthorized' ? WRONG_TOKEN : messageOf(error) });
    if (code === 'disconnected') setTimeout(openSession, RETRY_MS);
  }
}

/** The workspace that this tab's link named, if you may work there, or else your usual one. */
export function tabWorkspace(): string {
  const { you, workspace } = session.get().status as ServerStatus;
  const linked = linkedWorkspace();
  return linked && !whyNotWorkIn(you, linked) ? linked : workspace;
}

export function useWorkspace(): string {
  session.use('status');
  return tabWorkspace();
}

export const refreshStatus = async (): Promise<void> => session.set({ status: await readApi('status') });

function onOnline(online: boolean): void {
  session.set({ offline: !online });
  if (online) attempt(Promise.all([refreshList(), refreshStatus()]));
}

const onRefused = (): void => session.set({ barrier: REVOKED });

/** Changes heard while the list is being fetched, which that list may not have yet. */
let heard: ListFrame[] | undefined;

async function refreshList(): Promise<void> {
  const changes: ListFrame[] = [];
  heard = changes;
  const { conversations } = await readApi<{ conversations: Listing[] }>('conversations');
  if (heard !== changes) return;
  heard = undefined;
  session.set({ conversations: changes.reduce(changeList, conversations), listed: true });
}

function onList(frame: ListFrame): void {
  heard?.push(frame);
  const { conversations, gone } = session.get();
  session.set({
    conversations: changeList(conversations, frame),
    gone: frame.type === 'deleted' ? [...gone, frame.conversation] : gone.filter((id) => id !== frame.conversation),
  });
}

function changeList(list: Listing[], frame: ListFrame): Listing[] {
  const others = list.filter(({ id }) => id !== frame.conversation);
  return frame.type === 'deleted' ? others : [frame.listing, ...others].sort((a, b) => b.updatedAt - a.updatedAt);
}
