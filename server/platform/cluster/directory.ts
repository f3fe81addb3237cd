import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Broadcasts } from './broadcasts.ts';
import type { Bus } from './bus.ts';
import { reportFault } from './database.ts';

const ASK_AGAIN_MS = 1000;
const OVERDUE_MS = 5000;
const TIMEOUT_MS = 20_000;

interface Search {
  found: Promise<string>;
  /** Takes the server that holds the conversation, or the reason why none does. */
  end(outcome: string | Refusal): void;
  ask(): void;
}

/** Which server holds which conversation, as far as this one has heard. A wrong entry costs one refused request. */
export class Directory {
  private readonly servers = new Map<string, string>();
  private readonly searches = new Map<string, Search>();

  constructor(
    private readonly bus: Bus,
    private readonly broadcasts: Broadcasts,
    /** Sees that the conversation has a job, and refuses one that does not exist. */
    private readonly place: (conversation: string) => Promise<void>,
    /** A search has taken long. A server may have died with the job, before anyone heard that it had it. */
    private readonly onOverdue: () => void,
  ) {
    broadcasts.on('held', (server, conversation) => {
      this.servers.set(conversation, server);
      this.searches.get(conversation)?.end(server);
    });
    broadcasts.on('released', (server, conversation) => {
      this.forget(conversation, server);
      // A job that was added while the last one was ending counted as the same.
      this.searches.get(conversation)?.ask();
    });
    bus.on('down', () => this.servers.clear());
  }

  /** Has the conversation placed if no server holds it. Callers are answered in the order in which they asked. */
  serverOf(conversation: string): string | Promise<string> {
    return this.servers.get(conversation) ?? (this.searches.get(conversation) ?? this.search(conversation)).found;
  }

  forget(conversation: string, server: string): void {
    if (this.servers.get(conversation) === server) this.servers.delete(conversation);
  }

  private search(conversation: string): Search {
    const ask = (): void => {
      this.broadcasts.send('sought', conversation);
      if (this.bus.isUp && this.searches.get(conversation) === search)
        this.place(conversation).catch((error) =>
          error instanceof Refusal && error.code === 'not_found' ? search.end(error) : reportFault(error),
        );
    };
    const search = { ask } as Search;
    search.found = new Promise((resolve, reject) => {
      const again = setInterval(ask, ASK_AGAIN_MS).unref();
      const overdue = setTimeout(this.onOverdue, OVERDUE_MS).unref();
      const timeout = setTimeout(
        () => search.end(new Refusal('disconnected', 'No server has taken the conversation. Is the database up?')),
        TIMEOUT_MS,
      ).unref();
      search.end = (outcome) => {
        clearInterval(again);
        clearTimeout(overdue);
        clearTimeout(timeout);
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
