import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Bus } from './bus.ts';
import { reportFault } from './database.ts';
import type { News } from './news.ts';

const ASK_AGAIN_MS = 1000;
const PATIENCE_MS = 20_000;

interface Search {
  found: Promise<string>;
  /** With the holder, or with why there is none. */
  end(outcome: string | Refusal): void;
  ask(): void;
}

/** Which server holds which conversation, as far as this one has heard. A wrong entry costs one refused request. */
export class Directory {
  private readonly holders = new Map<string, string>();
  private readonly searches = new Map<string, Search>();

  constructor(
    private readonly bus: Bus,
    private readonly news: News,
    /** Sees that the conversation has a job, and refuses one that does not exist. */
    private readonly place: (conversation: string) => Promise<void>,
  ) {
    news.on('held', (server, conversation) => {
      this.holders.set(conversation, server);
      this.searches.get(conversation)?.end(server);
    });
    news.on('released', (server, conversation) => {
      this.forget(conversation, server);
      // A job that was added while the last one was ending counted as the same.
      this.searches.get(conversation)?.ask();
    });
    bus.on('down', () => this.holders.clear());
  }

  /** Has the conversation placed if no server holds it. Callers are answered in the order in which they asked. */
  holderOf(conversation: string): string | Promise<string> {
    return this.holders.get(conversation) ?? (this.searches.get(conversation) ?? this.search(conversation)).found;
  }

  forget(conversation: string, server: string): void {
    if (this.holders.get(conversation) === server) this.holders.delete(conversation);
  }

  private search(conversation: string): Search {
    const ask = (): void => {
      this.news.tell('sought', conversation);
      if (this.bus.isUp && this.searches.get(conversation) === search)
        this.place(conversation).catch((error) =>
          error instanceof Refusal && error.code === 'not_found' ? search.end(error) : reportFault(error),
        );
    };
    const search = { ask } as Search;
    search.found = new Promise((resolve, reject) => {
      const again = setInterval(ask, ASK_AGAIN_MS).unref();
      const patience = setTimeout(
        () => search.end(new Refusal('disconnected', 'No server has taken the conversation. Is the database up?')),
        PATIENCE_MS,
      ).unref();
      search.end = (outcome) => {
        clearInterval(again);
        clearTimeout(patience);
        if (this.searches.get(conversation) === search) this.searches.delete(conversation);
        if (typeof outcome === 'string') resolve(outcome);
        else reject(outcome);
      };
    });
    this.searches.set(conversation, search);
    ask();
    return search;
  }
}
