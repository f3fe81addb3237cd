// OAuth, through the SDK. Only a person begins a sign-in, so until then no authorisation server is contacted.
import {
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { nanoid } from 'nanoid';
import { SIGN_IN_STATE_PREFIX } from '../../../../shared/api/mcp-sign-in.ts';
import { timeoutSignal } from '../../../../shared/util/clock.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import type { Account, Attempt } from './account.ts';

const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: timeoutSignal(30_000) });

/** Keeps all that the SDK learns in `attempt`. */
function providerFor(attempt: Attempt, onRedirect: (url: URL) => void = () => {}): OAuthClientProvider {
  return {
    redirectUrl: attempt.redirectUrl,
    clientMetadata: {
      client_name: 'Muster',
      redirect_uris: [attempt.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => attempt.state,
    discoveryState: () => attempt.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(attempt, { discovery }),
    clientInformation: () => attempt.client,
    saveClientInformation: (client) => void Object.assign(attempt, { client }),
    codeVerifier: () => attempt.verifier ?? '',
    saveCodeVerifier: (verifier) => void Object.assign(attempt, { verifier }),
    tokens: () => attempt.tokens,
    saveTokens: (tokens) => void Object.assign(attempt, { tokens }),
    redirectToAuthorization: onRedirect,
  };
}

/** Returns the address at which the user signs in. The browser then comes back to `redirectUrl`. */
export async function beginSignIn(account: Account, redirectUrl: string): Promise<string> {
  const { url: serverUrl, challenge, settings: { clientId, clientSecret, scope } = {} } = account;
  const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
  const attempt: Attempt = { state: SIGN_IN_STATE_PREFIX + nanoid(32), redirectUrl, client };
  let address = '';
  const provider = providerFor(attempt, ({ href }) => {
    address = href;
  });
  await auth(provider, { serverUrl, ...challenge, scope: scope ?? challenge?.scope, fetchFn });
  if (!/^https?:/.test(address)) throw new Error('Its sign-in page has no web address');
  account.change({ attempt });
  return address;
}

/** `query` is what the browser came back with. An attempt is used up, whatever comes of it. */
export async function finishSignIn(account: Account, attempt: Attempt, query: URLSearchParams): Promise<void> {
  account.change({ attempt: undefined });
  const authorizationCode = query.get('code');
  if (!authorizationCode) throw new Error(`It answered "${query.get('error_description') ?? query.get('error')}"`);
  const iss = query.get('iss') ?? undefined;
  await auth(providerFor(attempt), { serverUrl: account.url, authorizationCode, iss, fetchFn });
  const { discovery, client, tokens } = attempt;
  account.change({ grant: { discovery, client, tokens } });
}

const tokenOf = (account: Account): string | undefined => account.read().grant?.tokens?.access_token;

/** Forgets the grant if it is refused. A fault that may pass leaves it, and is thrown. */
async function refresh(account: Account): Promise<void> {
  const { discovery, client, tokens } = account.read().grant ?? {};
  if (!discovery || !client || !tokens?.refresh_token) return;
  const renewed = await refreshAuthorization(discovery.authorizationServerUrl, {
    metadata: discovery.authorizationServerMetadata,
    resource: discovery.resourceMetadata?.resource,
    clientInformation: client,
    refreshToken: tokens.refresh_token,
    fetchFn,
  }).catch((error: unknown) => {
    if (error instanceof OAuthError && /^(invalid|unauthorized|unsupported)_/.test(error.code)) return undefined;
    throw new Error(`Its sign-in could not be renewed, so try again later. ${messageOf(error)}`);
  });
  // Meanwhile the user may have signed out, or another Muster server may have renewed it.
  if (tokenOf(account) === tokens.access_token)
    account.change({ grant: renewed && { discovery, client, tokens: renewed } });
}

/** By file. A refresh token may work only once, so requests that are refused together share one refresh. */
const refreshes = new Map<string, Promise<void>>();

async function tokenAfter(account: Account, refused: string | undefined): Promise<string | undefined> {
  const { file } = account;
  if (tokenOf(account) === refused && !refreshes.has(file))
    refreshes.set(
      file,
      refresh(account).finally(() => refreshes.delete(file)),
    );
  await refreshes.get(file);
  return tokenOf(account);
}

/** A `fetch` that carries the account's token, and renews it when it is refused. `onRefused`: only a new sign-in helps. */
export function fetchAs(account: Account, onRefused: () => void): FetchLike {
  return async (url, init) => {
    function fetchWith(token?: string): Promise<Response> {
      const headers = new Headers(init?.headers);
      if (token) headers.set('Authorization', `Bearer ${token}`);
      return fetch(url, { ...init, headers });
    }
    const token = tokenOf(account);
    let response = await fetchWith(token);
    const renewed = response.status === 401 ? await tokenAfter(account, token) : undefined;
    if (renewed && renewed !== token) {
      await response.body?.cancel();
      response = await fetchWith(renewed);
    }
    const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
    if (response.status === 401 || (response.status === 403 && error === 'insufficient_scope')) {
      const granted = account.read().grant?.tokens?.scope;
      const scopes = new Set([granted, scope].flatMap((each) => each?.split(' ') ?? []));
      account.challenge = { resourceMetadataUrl, scope: [...scopes].join(' ') || undefined };
      // A bare refusal more often means that a key is missing.
      if (token || account.settings || response.headers.has('WWW-Authenticate')) onRefused();
    }
    return response;
  };
}
