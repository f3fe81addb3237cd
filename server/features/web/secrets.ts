// Fills granted secrets into requests, and hides them in responses.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { ToolContext, ToolResult } from '../../team/tool.ts';
import { endpointOf, targetOf } from './endpoints.ts';
import type { Route, WebPolicy } from './policy.ts';

/** Refuses to send a secret anywhere but to a granted host, or in the clear across the internet. */
export async function routeForSecret(url: URL, context: ToolContext, policy: WebPolicy): Promise<Route> {
  const endpoint = endpointOf(url);
  const refuse = (why: string): never => {
    throw new Refusal('forbidden', `No secret is sent to ${targetOf(endpoint)}: ${why}.`);
  };
  if (!policy.grantOf(context).covers(endpoint)) refuse('it is not a host that your role was granted');
  const route = await policy.admit(endpoint, context, false);
  if (route.zone === 'own') refuse('the team’s own command is serving that port');
  if (route.zone === 'public' && url.protocol !== 'https:') refuse('a public host needs https');
  return route;
}

/** `url` with its secrets filled in, or `url` itself if it names none. */
export async function withSecrets(url: URL, context: ToolContext, policy: WebPolicy): Promise<URL> {
  const grant = policy.grantOf(context);
  const filled = grant.fill(url.href, encodeURIComponent);
  if (filled === url.href) return url;
  if (grant.fill(url.host) !== url.host) throw new Refusal('forbidden', 'A secret cannot be part of a host’s name.');
  await routeForSecret(url, context, policy);
  return new URL(filled);
}

/** A result or an error, with the name of each secret in place of its value. */
export async function hidingSecrets(
  running: Promise<ToolResult>,
  context: ToolContext,
  policy: WebPolicy,
): Promise<ToolResult> {
  const { hide } = policy.grantOf(context);
  try {
    const result = await running;
    return typeof result === 'string' ? hide(result) : { ...result, text: hide(result.text) };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, hide(error.message)) : new Error(hide(messageOf(error)));
  }
}
