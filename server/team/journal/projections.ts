import { deserialize, serialize } from 'node:v8';
import type { Entry, TeamEvent } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';
import { findCall } from '../../../shared/state/team-queries.ts';
import { Contexts } from '../context/contexts.ts';
import { History } from '../context/history.ts';
import { LoopGuards } from '../loop/loop-guards.ts';
import { Progress } from '../mail/progress.ts';
import { Redirects } from '../mail/redirects.ts';

const URLS_REMEMBERED = 5000;

/** All that the server derives from a conversation's events. */
export class Projections {
  readonly state = emptyState();
  contexts = new Contexts();
  guards = new LoopGuards();
  /** The first message that each `send` made, by the command's id. */
  readonly sends = new Map<string, { digest: string; message: string }>();
  /** URLs that an agent cannot have made up, oldest first. */
  readonly urls = new Set<string>();

  apply(entry: Entry): void {
    const { event } = entry;
    // These two see the state from before the event, which still holds the mail or call that it closes.
    this.contexts.apply(this.state, event);
    this.guards.apply(this.state, event);
    if (event.type === 'message.queued' && event.send && !this.sends.has(event.send.id))
      this.sends.set(event.send.id, { digest: event.send.digest, message: event.message });
    this.noteUrls(event);
    applyEvent(this.state, entry);
  }

  /** Takes the agents' histories from an earlier time. Their state comes with the `conversation.rewound` event. */
  adopt({ contexts, guards }: Projections): void {
    Object.assign(this, { contexts, guards });
  }

  snapshot(): Uint8Array {
    return serialize(this);
  }

  restore(snapshot: Uint8Array): void {
    const { state, contexts, guards, sends, urls }: Projections = deserialize(snapshot);
    // Serialising keeps the data of an object, but not its class.
    Object.setPrototypeOf(guards, LoopGuards.prototype);
    Object.setPrototypeOf(contexts, Contexts.prototype);
    Object.setPrototypeOf(contexts.progress, Progress.prototype);
    Object.setPrototypeOf(contexts.redirects, Redirects.prototype);
    for (const history of contexts.histories.values()) Object.setPrototypeOf(history, History.prototype);
    Object.assign(this.state, state);
    Object.assign(this, { contexts, guards, sends, urls });
  }

  /** What the user wrote, or what a tool found. */
  private textWithTrustedUrls(event: TeamEvent): string | undefined {
    if (event.type === 'message.edited' || (event.type === 'message.queued' && event.from === USER)) return event.text;
    if (event.type !== 'tool.finished' || event.outcome !== 'ok') return undefined;
    return findCall(this.state, event)?.traits?.includes('finds-urls') ? event.output : undefined;
  }

  private noteUrls(event: TeamEvent): void {
    const text = this.textWithTrustedUrls(event);
    if (!text) return;
    // Closing punctuation may belong to the URL or to the sentence around it, so both readings count.
    for (const [url] of text.matchAll(/https?:\/\/[^\s<>"`]{1,2000}/g))
      for (const reading of [url, url.replace(/[.,;:!?'*]{0,3}$/, ''), url.replace(/[)\]].{0,2000}$/, '')])
        if (URL.canParse(reading)) this.urls.add(new URL(reading).href);
    for (const oldest of this.urls) {
      if (this.urls.size <= URLS_REMEMBERED) return;
      this.urls.delete(oldest);
    }
  }
}
