// Where the web tools may connect, and who is asked first.

import { once } from 'node:events';
import type { TcpNetConnectOpts } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import type { Host } from '../../app/feature.ts';
import type { Action, Scope, ToolContext } from '../../team/tool.ts';
import { isLoopback, looksPrivate, resolveHost } from '../../workspace/permissions/addresses.ts';
import { permit } from '../../workspace/permissions/permit.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';
import { type Grant, grantOf } from './grants.ts';
import { type Place, targetOf } from './places.ts';

export interface Route {
  /** `own` is a server that the conversation's commands run. */
  zone: 'public' | 'private' | 'own';
  connection: Pick<TcpNetConnectOpts, 'host' | 'port' | 'lookup'>;
}

export interface Rules {
  grantOf(scope: Scope): Grant;
  /** Asks the user if need be. `known`: the request holds no words of the model's, so a public host needs no consent. */
  request(place: Place, context: ToolContext, known: boolean): Promise<Route>;
  /** The same for what a page does by itself. It refuses in place of asking. */
  admit(place: Place, scope: Scope, known: boolean): Promise<Route>;
  forget(conversation: string): void;
}

const HOLDS = 'Allowing it lets the team’s web tools reach this host for the rest of the conversation.';
const CAUTIONS = {
  host: `A request can carry out whatever the agent has read. ${HOLDS}`,
  'private-host': `This address is on your own machine or network. ${HOLDS}`,
};
type HostAction = Action & { kind: keyof typeof CAUTIONS };

/** How long a command in the background gets to open its port, before the port is taken for the host's. */
const STARTUP_MS = 5000;

export function createRules(host: Host, sandbox: Sandbox): Rules {
  /** Kept apart from the conversation's remembered rules, which would open the host to commands too. */
  const approved = new Map<string, Set<string>>();
  const questions = new Map<string, Promise<boolean>>();
  const keyOf = ({ kind, target }: Action): string => `${kind} ${target}`;

  async function route(
    place: Place,
    scope: Scope,
    known: boolean,
    ask: (action: HostAction) => Promise<void>,
  ): Promise<Route> {
    async function check(kind: HostAction['kind']): Promise<void> {
      const action = { kind, target: targetOf(place) };
      // A page outlives the call that opened it, so the mode is read afresh.
      const { permissions, rules } = await host.stateOf(scope.conversation);
      const ruling = permit(action, { ...scope, permissions }, rules);
      if (ruling.effect === 'deny') throw new Refusal('forbidden', ruling.reason);
      if (ruling.effect === 'allow' || (known && kind === 'host')) return;
      if (approved.get(scope.conversation)?.has(keyOf(action))) return;
      if (!grantOf(host.settings(), scope).covers(place)) await ask(action);
    }

    const port = isLoopback(place.hostname) && (await sandbox.forwardedPort(scope.conversation, place.port));
    if (port) return { zone: 'own', connection: { host: '127.0.0.1', port } };
    if (!looksPrivate(place.hostname)) await check('host');
    const { isPrivate, connection } = await resolveHost(place.hostname);
    if (isPrivate) await check('private-host');
    return { zone: isPrivate ? 'private' : 'public', connection: { ...connection, port: place.port } };
  }

  /** False if the call was stopped before the user decided. */
  async function putQuestion(action: HostAction, { conversation, consent, signal }: ToolContext): Promise<boolean> {
    try {
      await consent({ ...action, caution: CAUTIONS[action.kind] });
    } catch (error) {
      if (signal.aborted) return false;
      throw error;
    }
    // A change to `unrestricted` settles the question without anyone approving the host.
    if ((await host.stateOf(conversation)).permissions !== 'unrestricted')
      approved.set(conversation, (approved.get(conversation) ?? new Set<string>()).add(keyOf(action)));
    return true;
  }

  /** Calls that want the same host at the same time share one question. */
  async function ask(action: HostAction, context: ToolContext): Promise<void> {
    const key = `${context.conversation} ${keyOf(action)}`;
    for (let allowed = false; !allowed; ) {
      context.signal.throwIfAborted();
      const question = questions.get(key) ?? putQuestion(action, context).finally(() => questions.delete(key));
      questions.set(key, question);
      allowed = await Promise.race([question, once(context.signal, 'abort').then(() => false)]);
    }
  }

  async function awaitOwnServer({ port }: Place, { conversation, signal }: ToolContext): Promise<void> {
    const { agents } = await host.stateOf(conversation);
    if (!agents.some(({ jobs }) => jobs.length > 0)) return;
    for (const late = timeoutSignal(STARTUP_MS); !late.aborted; await delay(100, undefined, { signal }))
      if (await sandbox.forwardedPort(conversation, port)) return;
  }

  const admit: Rules['admit'] = (place, scope, known) =>
    route(place, scope, known, () => Promise.reject(new Refusal('forbidden', 'It needs approval. Open it to ask.')));

  return {
    grantOf: (scope) => grantOf(host.settings(), scope),
    admit,
    async request(place, context, known) {
      if (isLoopback(place.hostname)) await admit(place, context, known).catch(() => awaitOwnServer(place, context));
      return route(place, context, known, (action) => ask(action, context));
    },
    forget: (conversation) => void approved.delete(conversation),
  };
}
