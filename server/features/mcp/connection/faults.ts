// Why a server could not be started or called, in words for a person.
import { SdkHttpError } from '@modelcontextprotocol/client';
import { headline, messageOf } from '../../../../shared/util/text.ts';
import { explain } from '../../../platform/system-errors.ts';

const CHECK_ADDRESS = 'Check the address, which often ends in /mcp';

export const isUnreachable = (error: unknown): error is TypeError =>
  error instanceof TypeError && error.cause !== undefined;

function httpFault({ status, data }: SdkHttpError): string {
  const body = String(data?.text ?? '');
  // A page of HTML says nothing that the status does not.
  const said = /^\s*(<|$)/.test(body) ? '' : ` and said "${headline(body, 2000)}"`;
  let advice = CHECK_ADDRESS;
  if (status === 401 || status === 403) advice = 'Check the key in its headers';
  if (status === 429 || status >= 500) advice = 'Try again later';
  return `It answered HTTP ${status}${said}. ${advice}`;
}

/** What `fetch` refuses by itself has no code, only its message. */
const REFUSED_ADDRESSES: [message: RegExp, words: string][] = [
  [/^bad port$/, 'Its port is reserved for another protocol. Check the address, or serve it on another port'],
  [/URL that includes credentials/, 'Its address holds a password. Put that in an Authorization header instead'],
];

export function faultOf(error: unknown): string {
  if (error instanceof SdkHttpError) return httpFault(error);
  const message = messageOf(isUnreachable(error) ? error.cause : error);
  const refused = REFUSED_ADDRESSES.find(([pattern]) => pattern.test(message));
  if (refused) return refused[1];
  if (isUnreachable(error)) return `It cannot be reached. ${explain(error.cause)}`;
  const isNotMcp =
    error instanceof SyntaxError || Object(error).name === 'ZodError' || message.startsWith('Unexpected content type');
  return isNotMcp ? `Its answer is not that of an MCP server. ${CHECK_ADDRESS}` : explain(error);
}
