import type { IssuedToken, NewToken, TokenList } from '../../shared/api/tokens.ts';
import { printable } from '../../shared/util/printable.ts';
import type { Options } from '../app/options.ts';
import { startOrJoin } from '../app/start-or-join.ts';
import { fetchJson } from './fetch-json.ts';
import { asWrongUsage } from './usage.ts';

interface TokenOptions extends Options {
  json?: boolean;
}

/** As a client of the running server, or else of one that lasts for this request. Either way, every server hears of it. */
async function request<Body>(options: Options, method: string, path: string, body?: NewToken) {
  const { address, own } = await startOrJoin({ ...options, host: '127.0.0.1', port: 0, passing: true });
  try {
    const answer = await fetchJson<Body>(address, `/tokens${path}`, JSON.stringify(body), method);
    return { answer, passing: address.passing };
  } catch (error) {
    throw asWrongUsage(error, 'invalid');
  } finally {
    await own?.close();
  }
}

export async function createToken(
  name: string,
  options: TokenOptions & Pick<NewToken, 'access' | 'inherit'> & { in?: string[] },
): Promise<void> {
  const fields = { name, access: options.access, workspaces: options.in, inherit: options.inherit };
  const { answer, passing } = await request<IssuedToken>(options, 'POST', '', fields);
  // The port of a passing server leads nowhere afterwards.
  const link = passing && !options.publicUrl ? undefined : answer.link;
  if (options.json) return console.log(JSON.stringify({ ...answer, link }));
  console.log(answer.token);
  const how = link ? `Their link: ${link}` : "Their link is the server's address with /#token=TOKEN.";
  console.error(`This is the token of ${answer.name}, and it is not shown again. ${how}`);
}

export async function listTokens(options: TokenOptions): Promise<void> {
  const { answer } = await request<TokenList>(options, 'GET', '');
  if (options.json) return console.log(JSON.stringify(answer));
  if (answer.tokens.length === 0) console.error('There are no named tokens. Make one with "muster tokens create".');
  const width = Math.max(...answer.tokens.map(({ name }) => name.length));
  for (const { name, access, createdAt, workspaces = [] } of answer.tokens) {
    const columns = [
      name.padEnd(width),
      access.padEnd(8),
      new Date(createdAt).toISOString().slice(0, 10),
      ...workspaces,
    ];
    console.log(printable(columns.join('  ')));
  }
}

export async function revokeToken(name: string, options: Options): Promise<void> {
  await request(options, 'DELETE', `/${encodeURIComponent(name)}`);
  console.error(`The token of ${name} is revoked.`);
}
