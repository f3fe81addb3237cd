import { Refusal } from '../../shared/protocol/refusal.ts';
import type { Address } from '../platform/data/data-folder.ts';

/** Calls a route of the server's HTTP API. With a `body`, it is a POST. */
export async function fetchJson<Reply>(
  { url, token }: Address,
  path: string,
  body?: BodyInit,
  method = body ? 'POST' : 'GET',
): Promise<Reply> {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${url}/api${path}`, { method, headers, body }).catch((cause: unknown) => {
    throw new Error(`Muster does not answer at ${url}.`, { cause });
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error.code, reply.error.message);
  return reply;
}
