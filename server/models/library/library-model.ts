import { isDeepStrictEqual } from 'node:util';
import type { ModelEntry } from '../../../shared/api/models.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { type Model, ModelError } from '../../team/ports.ts';
import { type Endpoint, modelIdOf } from '../endpoint.ts';
import { withRemedies } from '../recovery/adapt.ts';
import { withHistoryRepairs } from '../recovery/history.ts';
import type { Remedy } from '../recovery/remedies.ts';
import { addressOf } from './address.ts';
import type { Learned } from './learned.ts';
import { statedWindow } from './offered.ts';
import { Outage } from './outage.ts';
import { costOf, listedWindow } from './prices.ts';
import { quirksOf } from './quirks.ts';
import { Throttle } from './throttle.ts';
import type { Environment } from './variables.ts';

const ASSUMED_WINDOW = 128_000;
/** A local server may say nothing while it loads a model, reads a long prompt or writes a whole call. */
const SILENCE_SECONDS = { hosted: 180, local: 1800 };
/** A local server can be started again with another window. */
const LOCAL_WINDOW_LASTS_MS = 60_000;
const NO_REMEDIES: readonly Remedy[] = [];

/** What a model needs of its library. */
interface Surroundings {
  environment: Environment;
  learned: Learned;
  /** By account and model, so that entries for the same one share its limits. */
  throttles: Map<string, Throttle>;
  isNamedByVariable: boolean;
  secrets(): string[];
  standInFor(model: LibraryModel): LibraryModel | undefined;
}

/** A model with its entry and its current health. */
export class LibraryModel implements Model {
  readonly endpoint: Endpoint;
  /** Why it cannot be called. */
  readonly problem?: string;
  readonly outage = new Outage();
  private readonly throttle: Throttle;
  private readonly id: string;
  private readonly send: Model['stream'];
  private listed?: number;
  private askForWindowAt = 0;

  constructor(
    readonly name: string,
    readonly entry: ModelEntry,
    private readonly library: Surroundings,
  ) {
    const { environment, throttles, secrets } = library;
    const { problem, ...address } = addressOf(entry, environment);
    const endpointWith = (remedies: readonly Remedy[]): Endpoint => ({
      ...address,
      model: entry.model,
      quirks: quirksOf(address.provider, entry.model, ...remedies.map(({ quirks }) => quirks), entry.quirks),
      silenceTimeout:
        environment.settings.MUSTER_SILENCE_TIMEOUT ?? SILENCE_SECONDS[address.local ? 'local' : 'hosted'],
      secrets: () => [...new Set([...secrets(), address.apiKey ?? ''])].filter(Boolean),
    });
    this.problem = problem;
    this.endpoint = endpointWith([]);
    this.id = modelIdOf(this.endpoint);

    const account = `${this.id} ${address.apiKey}`;
    this.throttle = throttles.get(account) ?? new Throttle();
    throttles.set(account, this.throttle);

    const memory = { recall: () => this.remedies, remember: (remedies: Remedy[]) => this.remember(remedies) };
    this.send = withHistoryRepairs(withRemedies(endpointWith, memory), this.endpoint.quirks.images);
  }

  /** The context window, unless it can only be assumed. */
  get knownWindow(): number | undefined {
    return this.givenWindow || this.library.learned.about(this.id).contextWindow;
  }

  get contextWindow(): number {
    return this.knownWindow ?? this.library.environment.settings.MUSTER_CONTEXT_WINDOW ?? ASSUMED_WINDOW;
  }

  get remedies(): readonly Remedy[] {
    return this.library.learned.about(this.id).remedies ?? NO_REMEDIES;
  }

  forgetRemedies(): void {
    this.library.learned.update(this.id, { remedies: undefined });
  }

  price = (usage: Usage): number | undefined => costOf(this.endpoint.provider, this.entry, usage);

  stream: Model['stream'] = async (request, onDelta, signal) => {
    if (this.problem)
      throw new ModelError('fatal', `The model ${this.name} cannot be called. ${this.problem}`, { refused: true });
    if (!request.urgent) this.throttle.check(this.name);
    const sentAt = performance.now();
    try {
      const reply = await this.send(request, onDelta, signal);
      this.outage.succeeded();
      this.throttle.succeeded(sentAt);
      void this.askForWindow();
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      this.throttle.failed(sentAt, error);
      const next = this.outage.failed(error) && this.library.standInFor(this);
      if (!next) throw error;
      // The next attempt goes elsewhere, so it need not wait or give up.
      const { refused } = error.details;
      throw new ModelError('temporary', `${error.message} ${next.name} stands in for now.`, { refused });
    }
  };

  /** The window that the user or the price list gives, or 0. */
  private get givenWindow(): number {
    const { isNamedByVariable, environment } = this.library;
    const own = (isNamedByVariable && environment.settings.MUSTER_CONTEXT_WINDOW) || this.entry.contextWindow;
    if (own) return own;
    this.listed ??= listedWindow(this.endpoint.provider, this.entry.model) ?? 0;
    return this.listed;
  }

  /** After a reply, because a local server knows a model's window only once it has loaded that. */
  private async askForWindow(): Promise<void> {
    if (this.givenWindow || performance.now() < this.askForWindowAt) return;
    this.askForWindowAt = this.endpoint.local ? performance.now() + LOCAL_WINDOW_LASTS_MS : Number.POSITIVE_INFINITY;
    const contextWindow = await statedWindow(this.endpoint);
    if (contextWindow && contextWindow !== this.knownWindow) this.library.learned.update(this.id, { contextWindow });
  }

  /** Agents that were refused together find the same remedies. */
  private remember(found: Remedy[]): void {
    const fresh = found.filter((remedy) => !this.remedies.some((known) => isDeepStrictEqual(known, remedy)));
    if (fresh.length > 0) this.library.learned.update(this.id, { remedies: [...this.remedies, ...fresh] });
  }
}
