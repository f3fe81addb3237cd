// Why a server could not be started or called, in words for a person.
import { SdkHttpError } from '@modelcontextprotocol/client';
import { headline, messageOf } from '../../shared/text.ts';
import { explain } from '../system-errors.ts';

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

export function faultOf(error: unknown): string {
  if (error instanceof SdkHttpError) return httpFault(error);
  if (isUnreachable(error)) return `It cannot be reached. ${explain(error.cause)}`;
  const message = messageOf(error);
  const isForeign =
    error instanceof SyntaxError || Object(error).name === 'ZodError' || message.startsWith('Unexpected content type');
  return isForeign ? `Its answer is not that of an MCP server. ${CHECK_ADDRESS}` : explain(error);
}
