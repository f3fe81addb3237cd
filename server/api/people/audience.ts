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
  /** How many subscriptions each person has. */
  names: Map<string, number>;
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
    const room: Room = this.rooms.get(conversation) ?? { watchers: new Set(), names: new Map() };
    this.rooms.set(conversation, room);
    const leaving = new AbortController();
    const watcher: Watcher = { by, viewer, leaving };
    room.watchers.add(watcher);
    this.count(conversation, room, by.name, 1);
    signal.addEventListener('abort', () => leaving.abort());
    leaving.signal.addEventListener('abort', () => {
      room.watchers.delete(watcher);
      if (room.watchers.size === 0) this.rooms.delete(conversation);
      this.count(conversation, room, by.name, -1);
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

  private count(conversation: string, room: Room, name: string, change: 1 | -1): void {
    const { names, watchers } = room;
    const before = names.size;
    const subscriptions = (names.get(name) ?? 0) + change;
    if (subscriptions > 0) names.set(name, subscriptions);
    else names.delete(name);
    // There is nobody to tell when the first person arrives or the last one leaves.
    if (names.size === before || names.size === 0 || before === 0) return;
    room.timer ??= setTimeout(() => {
      room.timer = undefined;
      const frame = presenceOf(conversation, room);
      for (const watcher of watchers) if (watcher.told) tell(watcher, frame);
    }, GATHER_MS).unref();
  }
}

const presenceOf = (conversation: string, { names }: Room): string =>
  encode({ type: 'presence', conversation, people: [...names.keys()].slice(0, PRESENCE_NAMES), count: names.size });

function tell(watcher: Watcher, frame: string): void {
  if (watcher.told !== frame) watcher.viewer.send(frame);
  watcher.told = frame;
}
