// Where the web tools may connect, and who is asked first.
import { once } from 'node:events';
import type { TcpNetConnectOpts } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { stricterMode } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import type { Host } from '../../app/feature.ts';
import { openPermissions } from '../../library/set-up/permissions.ts';
import type { Action, Scope, ToolContext } from '../../team/tool.ts';
import { isLoopback, looksPrivate, resolveHost } from '../../workspace/permissions/addresses.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';
import { type Endpoint, targetOf } from './endpoints.ts';
import { type Grant, grantOf } from './grants.ts';

export interface Route {
  /** `own` is a server that the conversation's commands run. */
  zone: 'public' | 'private' | 'own';
  connection: Pick<TcpNetConnectOpts, 'host' | 'port' | 'lookup'>;
  /** Its certificate is not checked, since a server on the user's own machine or network seldom has a public one. */
  maySelfSign: boolean;
}

export type WebPolicy = ReturnType<typeof createWebPolicy>;

const EFFECT_OF_ALLOWING = 'Allowing it lets the team’s web tools reach this host for the rest of the conversation.';
const CAUTIONS = {
  host: `A request can carry out whatever the agent has read. ${EFFECT_OF_ALLOWING}`,
  'private-host': `This address is on your own machine or network. ${EFFECT_OF_ALLOWING}`,
};
type HostAction = Action & { kind: keyof typeof CAUTIONS };

/** How long a command in the background gets to open its port, before the port is assumed to be another program's. */
const STARTUP_MS = 5000;

export function createWebPolicy(host: Host, sandbox: Sandbox) {
  /** Kept apart from the conversation's remembered rules, which would open the host to commands too. */
  const approved = new Map<string, Set<string>>();
  const questions = new Map<string, Promise<boolean>>();
  const keyOf = ({ kind, target }: Action): string => `${kind} ${target}`;

  async function route(
    endpoint: Endpoint,
    scope: Scope,
    known: boolean,
    ask: (action: HostAction) => Promise<void>,
  ): Promise<Route> {
    async function check(kind: HostAction['kind']): Promise<void> {
      const action = { kind, target: targetOf(endpoint) };
      // A page outlives the call that opened it, so the mode is read afresh.
      const state = await host.stateOf(scope.conversation);
      const permissions = stricterMode(state.permissions, scope.roleMode);
      const ruling = host.use(openPermissions).permitWebTool(action, { ...scope, permissions }, state.rules);
      if (ruling.effect === 'deny') throw new Refusal('forbidden', ruling.reason);
      if (ruling.effect === 'allow' || approved.get(scope.conversation)?.has(keyOf(action))) return;
      const isExpected = (known && kind === 'host') || grantOf(host.settings(), scope).covers(endpoint);
      if (ruling.needsUser || !isExpected) await ask(action);
    }

    const port = isLoopback(endpoint.hostname) && (await sandbox.forwardedPort(scope.conversation, endpoint.port));
    if (port) return { zone: 'own', connection: { host: '127.0.0.1', port }, maySelfSign: true };
    if (!looksPrivate(endpoint.hostname)) await check('host');
    const { isPrivate, connection } = await resolveHost(endpoint.hostname);
    if (isPrivate) await check('private-host');
    // A secret must not cross a network to a server that cannot prove its name.
    const maySelfSign =
      isLoopback(endpoint.hostname) || (isPrivate && !grantOf(host.settings(), scope).hasSecretsFor(endpoint));
    return { zone: isPrivate ? 'private' : 'public', connection: { ...connection, port: endpoint.port }, maySelfSign };
  }

  /** False if the call was stopped before the user decided. */
  async function askUser(action: HostAction, { conversation, consent, signal }: ToolContext): Promise<boolean> {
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
      const question = questions.get(key) ?? askUser(action, context).finally(() => questions.delete(key));
      questions.set(key, question);
      allowed = await Promise.race([question, once(context.signal, 'abort').then(() => false)]);
    }
  }

  async function awaitOwnServer({ port }: Endpoint, { conversation, signal }: ToolContext): Promise<void> {
    const { agents } = await host.stateOf(conversation);
    if (!agents.some(({ jobs }) => jobs.length > 0)) return;
    for (const late = timeoutSignal(STARTUP_MS); !late.aborted; await delay(100, undefined, { signal }))
      if (await sandbox.forwardedPort(conversation, port)) return;
  }

  /** Like `request`, for what a page loads by itself. It refuses in place of asking. */
  const admit = (endpoint: Endpoint, scope: Scope, known: boolean): Promise<Route> =>
    route(endpoint, scope, known, () => Promise.reject(new Refusal('forbidden', 'It needs approval. Open it to ask.')));

  return {
    grantOf: (scope: Scope): Grant => grantOf(host.settings(), scope),
    admit,
    /** Asks the user if need be. `known` means that the model wrote no part of it, so a public host needs no consent. */
    async request(endpoint: Endpoint, context: ToolContext, known: boolean): Promise<Route> {
      if (isLoopback(endpoint.hostname))
        await admit(endpoint, context, known).catch(() => awaitOwnServer(endpoint, context));
      return route(endpoint, context, known, (action) => ask(action, context));
    },
    forget: (conversation: string) => void approved.delete(conversation),
  };
}
