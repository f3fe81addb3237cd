import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { PRESENCE_NAMES } from '../../../shared/protocol/limits.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { maySee, type Standing } from '../../../shared/protocol/rights.ts';
import type { Viewer } from '../../team/journal/feed.ts';

/** People who come and go within this time make one frame. */
const GATHER_MS = 100;

interface Watcher {
  by: Person;
  viewer: Viewer;
  leaving: AbortController;
  /** The presence frame that it last got. None until it has caught up. */
  told?: string;
}

interface Room {
  watchers: Set<Watcher>;
  timer?: NodeJS.Timeout;
}

const encode = (frame: FeedFrame): string => JSON.stringify(frame);

/** Who watches the conversations that this server holds. */
export class Audience {
  private readonly rooms = new Map<string, Room>();

  /** `follow` catches the viewer up, and feeds it until the signal that it is given aborts. */
  async admit(
    conversation: string,
    { by, viewer, signal }: { by: Person; viewer: Viewer; signal: AbortSignal },
    follow: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    if (signal.aborted) return;
    const room: Room = this.rooms.get(conversation) ?? { watchers: new Set() };
    this.rooms.set(conversation, room);
    const leaving = new AbortController();
    const watcher: Watcher = { by, viewer, leaving };
    room.watchers.add(watcher);
    announceSoon(conversation, room);
    signal.addEventListener('abort', () => leaving.abort());
    leaving.signal.addEventListener('abort', () => {
      room.watchers.delete(watcher);
      if (room.watchers.size === 0) this.rooms.delete(conversation);
      else announceSoon(conversation, room);
    });
    await follow(leaving.signal).catch((error) => {
      leaving.abort();
      throw error;
    });
    if (!leaving.signal.aborted) tell(watcher, presenceOf(conversation, room));
  }

  /** Ends the subscriptions of those who may no longer see the conversation. */
  dismiss(conversation: string, standing: Standing): void {
    for (const { by, viewer, leaving } of this.rooms.get(conversation)?.watchers ?? []) {
      if (maySee(by, standing)) continue;
      leaving.abort();
      viewer.send(encode({ type: 'problem', conversation, message: 'The conversation is no longer shared.' }));
    }
  }
}

function announceSoon(conversation: string, room: Room): void {
  room.timer ??= setTimeout(() => {
    room.timer = undefined;
    const frame = presenceOf(conversation, room);
    for (const watcher of room.watchers) if (watcher.told) tell(watcher, frame);
  }, GATHER_MS).unref();
}

function presenceOf(conversation: string, { watchers }: Room): string {
  const names = new Set<string>();
  for (const { by } of watchers) names.add(by.name);
  return encode({ type: 'presence', conversation, people: [...names].slice(0, PRESENCE_NAMES), count: names.size });
}

function tell(watcher: Watcher, frame: string): void {
  if (watcher.told !== frame) watcher.viewer.send(frame);
  watcher.told = frame;
}
