// The connection to one server, which the agents of a workspace share. It connects when it is needed, and again after a fault.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { clip, messageOf } from '../../../../shared/util/text.ts';
import type { Host } from '../../../app/feature.ts';
import { redact } from '../../../platform/secrets/secrets.ts';
import { unlessAborted } from '../../../platform/unless-aborted.ts';
import { NEEDS_SIGN_IN } from '../sign-in/account.ts';
import { cacheOffer, type GivenOffer, Offer, readCachedOffer, redactIn } from './offer.ts';
import type { Answer, Caller } from './requests.ts';
import type { Session, Target } from './session.ts';

/** How long turns wait for a server whose offer is not known yet. */
const DISCOVERY_WAIT_MS = 4000;
const RETRY_MS = 30_000;
const UNCLEAR_WHOM =
  'Several conversations have used this server, so it is unclear whom to ask. Try the call again: each now gets a connection of its own.';

export type CallerIn = Caller & { conversation: string };

export class Connection {
  state: 'idle' | 'connecting' | 'connected' | 'failed' | 'needs-sign-in' = 'idle';
  error?: string;
  /** Unknown until it has once connected. The object changes only when the offer does. */
  offer?: Offer;
  /** A turn has begun before its offer was known, so agents must be told when that arrives. */
  wasMissed = false;
  private current?: { session: Promise<Session>; abort: AbortController };
  private firstTry?: Promise<unknown>;
  private failedAt = -Infinity;
  /** The conversations that have sent it requests. A question from the server may be meant for any of them. */
  private readonly served = new Set<string>();
  private hasAsked = false;

  /** `key` is a digest of the entry, and names its cached offer. The entry's connections in other workspaces share that. */
  constructor(
    private readonly host: Host,
    readonly key: string,
    readonly target: Target,
  ) {
    this.offer = readCachedOffer(host.dataFolder, key);
  }

  /** Asks the server for its offer if that is unknown. Only the first attempt is waited for, and briefly. */
  async discover(): Promise<void> {
    this.offer ??= readCachedOffer(this.host.dataFolder, this.key);
    if (this.offer) return;
    if (performance.now() - this.failedAt > RETRY_MS) {
      const attempt = this.connect().catch(() => {});
      this.firstTry ??= Promise.race([attempt, sleep(DISCOVERY_WAIT_MS, undefined, { ref: false })]);
    }
    await this.firstTry;
    this.wasMissed ||= !this.offer;
  }

  connect(): Promise<Session> {
    if (this.current) return this.current.session;
    const abort = new AbortController();
    const isCurrent = () => this.current?.abort === abort;
    const onEnd = (fault?: string) => isCurrent() && this.ended(fault);
    const onOffer = (offer: GivenOffer) => isCurrent() && this.learn(offer);
    const session = import('./session.ts').then(({ openSession }) =>
      openSession(this.target, { secrets: this.host.secrets, signal: abort.signal, onOffer, onEnd }),
    );
    session.then(
      () => isCurrent() && Object.assign(this, { state: 'connected', error: undefined }),
      (error: unknown) => onEnd(messageOf(error)),
    );
    this.current = { session, abort };
    this.state = 'connecting';
    return session;
  }

  /** A server that asks questions serves one conversation on each connection, so that no other can be asked. */
  isOpenTo(conversation: string): boolean {
    return !this.hasAsked || [...this.served].every((other) => other === conversation);
  }

  /** `check` runs once the server's present offer is known, and may refuse the request. */
  async request(method: string, params: Answer, from: CallerIn, check?: () => void): Promise<Answer> {
    const { conversation, elicit } = from;
    this.served.add(conversation);
    const elicitIfAlone: Caller['elicit'] = async (question, signal) => {
      this.hasAsked = true;
      if (!this.isOpenTo(conversation)) throw new Error(UNCLEAR_WHOM);
      return elicit?.(question, signal) ?? { action: 'cancel' };
    };
    const caller: Caller = { ...from, elicit: elicit && elicitIfAlone };
    const attempt = async () => {
      const session = await unlessAborted(this.connect(), caller.signal);
      check?.();
      return session.request(method, params, caller);
    };
    const result = (await attempt()) ?? (await attempt());
    if (!result) throw new Error('It refused the call, in a new session too');
    return result;
  }

  stop(): void {
    const abort = this.current?.abort;
    this.ended();
    abort?.abort();
  }

  private ended(fault?: string): void {
    this.current = undefined;
    this.state = fault ? 'failed' : 'idle';
    if (fault === NEEDS_SIGN_IN) this.state = 'needs-sign-in';
    this.error = fault && clip(redact(fault, this.host.secrets()), 800);
    this.failedAt = fault ? performance.now() : -Infinity;
  }

  private learn(given: GivenOffer): void {
    const offer = Offer.parse(redactIn(given, this.host.secrets()));
    if (isDeepStrictEqual(offer, this.offer)) return;
    this.offer = offer;
    cacheOffer(this.host.dataFolder, this.key, offer);
  }
}
