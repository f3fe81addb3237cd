import type { Listing, ServerStatus } from '../../shared/api.ts';
import { Connection } from '../../shared/connection.ts';
import type { ListFrame } from '../../shared/frames.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { attempt } from '../ui/failure.tsx';
import { createStore } from '../ui/store.ts';
import { readApi } from './api.ts';
import { linkedWorkspace, savedToken } from './token.ts';

interface Session {
  status?: ServerStatus;
  /** Why the app cannot be shown at all. */
  barrier?: string;
  offline: boolean;
  /** The most recently active first. */
  conversations: Listing[];
  /** That list has arrived. */
  listed: boolean;
  /** The conversations deleted while this page was open. */
  deleted: string[];
}

export const session = createStore<Session>({ offline: false, conversations: [], listed: false, deleted: [] });

/** Open before the app is shown. */
export let connection: Connection;

const WRONG_TOKEN = 'This server did not accept the access token.';
const isUnauthorized = (error: unknown) => error instanceof Refusal && error.code === 'unauthorized';

export async function openSession(): Promise<void> {
  const token = savedToken();
  if (!token) return session.set({ barrier: 'This browser has no access token yet.' });
  try {
    const status = await readApi<ServerStatus>('status');
    connection = new Connection({ url: location.origin, token, WebSocket, onOnline, onList });
    session.set({ status });
  } catch (error) {
    session.set({ barrier: isUnauthorized(error) ? WRONG_TOKEN : messageOf(error) });
  }
}

/** The workspace that this tab's link named, or else the server's. */
export function useWorkspace(): string {
  const status = session.use('status');
  return linkedWorkspace() ?? status?.workspace ?? '';
}

export const refreshStatus = async (): Promise<void> => session.set({ status: await readApi('status') });

function onOnline(online: boolean): void {
  session.set({ offline: !online });
  if (online) attempt(refreshList());
  // A page cannot see why a socket was refused, so it asks over HTTP. Any other failure already shows as offline.
  refreshStatus().catch((error) => {
    if (!isUnauthorized(error)) return;
    connection.close();
    session.set({ barrier: WRONG_TOKEN });
  });
}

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
  const { conversations, deleted } = session.get();
  session.set({ conversations: changeList(conversations, frame) });
  if (frame.type === 'deleted') session.set({ deleted: [...deleted, frame.conversation] });
}

function changeList(list: Listing[], frame: ListFrame): Listing[] {
  const others = list.filter(({ id }) => id !== frame.conversation);
  return frame.type === 'deleted' ? others : [frame.listing, ...others].sort((a, b) => b.updatedAt - a.updatedAt);
}
