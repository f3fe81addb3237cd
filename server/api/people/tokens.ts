import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { isAbsolute } from 'node:path';
import type { Listing } from '../../../shared/api/conversations.ts';
import { MAX_TOKENS, type NewToken, type TokenInfo } from '../../../shared/api/tokens.ts';
import {
  namedTokensIn,
  TOKEN_ID_DIGITS,
  TOKEN_PREFIX,
  TOKEN_RANDOM_BYTES,
} from '../../../shared/protocol/named-token.ts';
import { SYSTEM, sameName, USER } from '../../../shared/protocol/names.ts';
import { OWNER, type Person } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { TOKEN_PROTOCOL_PREFIX } from '../../../shared/protocol/socket-auth.ts';
import { clip } from '../../../shared/util/text.ts';
import { noteRevoked, wasRevoked } from '../../platform/data/revocations.ts';
import { log } from '../../platform/log.ts';
import { parseToken, type StoredToken, TOKEN_KIND, tokensIn } from '../../platform/secrets/stored-tokens.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Records, Store } from '../../team/ports.ts';
import { expandHome, isInside } from '../../workspace/files/paths.ts';

/** A token is 256 random bits, so a fast hash of it cannot be guessed back. */
const digestOf = (token: string): string => hash('sha256', token, 'hex');
/** The id of a name's record. It is also part of the token, so that one read finds the record. */
const idOf = (name: string): string => digestOf(name.normalize().toLowerCase()).slice(0, TOKEN_ID_DIGITS);
const idIn = (token: string): string => token.slice(TOKEN_PREFIX.length, TOKEN_PREFIX.length + TOKEN_ID_DIGITS);

/** The token in a request's headers, or an empty string. */
export function tokenIn({ authorization = '', 'sec-websocket-protocol': protocols = '' }: IncomingHttpHeaders): string {
  const offered = protocols.split(/\s*,\s*/).find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX));
  if (offered) return Buffer.from(offered.slice(TOKEN_PROTOCOL_PREFIX.length), 'hex').toString();
  return /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
}

/** The server's own token and the named ones. Named ones are read from the store at each use, so they are never stale. */
export class Tokens {
  private readonly ownDigest: Buffer;
  private readonly inUse = new Set<{ digest: string; onRevoked(): void }>();

  constructor(
    own: string,
    private readonly store: Records & Pick<Store, 'list'>,
    private readonly signals: Signals,
    private readonly dataFolder: string,
  ) {
    this.ownDigest = Buffer.from(digestOf(own));
    signals.on('records', ({ kind = TOKEN_KIND }) => kind === TOKEN_KIND && this.review());
  }

  /** For a socket or a long request, `use.onRevoked` is called if the token is revoked before `use.until` aborts. */
  async identify(token: string, use?: { until: AbortSignal; onRevoked(): void }): Promise<Person> {
    const digest = digestOf(token);
    if (timingSafeEqual(Buffer.from(digest), this.ownDigest)) return OWNER;
    if (use) {
      // Before the read, so that no revocation falls between the two.
      const entry = { digest, onRevoked: use.onRevoked };
      this.inUse.add(entry);
      use.until.addEventListener('abort', () => this.inUse.delete(entry));
    }
    const record = namedTokensIn(token)[0] === token ? await this.store.record(TOKEN_KIND, idIn(token)) : undefined;
    const stored = record && parseToken(record);
    if (stored?.digest !== digest)
      throw new Refusal(
        'unauthorized',
        'The token is missing, wrong or revoked. Use the link that Muster printed when it started, or ask its owner for one.',
      );
    const { name, access, workspaces } = stored.info;
    return { name, access, workspaces };
  }

  async list(): Promise<TokenInfo[]> {
    return (await tokensIn(this.store)).map(({ info }) => info).sort((a, b) => a.name.localeCompare(b.name));
  }

  async create(
    { name, access, workspaces = [], inherit }: NewToken,
    by: Person,
  ): Promise<TokenInfo & { token: string }> {
    if ([OWNER.name, USER, SYSTEM].some((reserved) => sameName(reserved, name)))
      throw new Refusal('invalid', `The name "${name}" is reserved.`);
    if (access === 'operator' && workspaces.length === 0)
      throw new Refusal('invalid', 'An operator needs at least one workspace.');
    if (access !== 'operator' && workspaces.length > 0)
      throw new Refusal('invalid', 'Only an operator has a list of workspaces.');
    const others = await this.list();
    if (others.some((other) => sameName(other.name, name))) throw taken(name);
    if (others.length >= MAX_TOKENS) throw new Refusal('too_large', `Muster is at its limit of ${MAX_TOKENS} tokens.`);
    const folders = [...new Set(workspaces.map(expandHome).map(realFolder))];
    refuseNesting(
      folders,
      others.flatMap((other) => other.workspaces ?? []),
    );
    // Only for an operator does it matter who created a conversation.
    if (access === 'operator' && !inherit) refuseInheritance(name, await this.store.list());

    const id = idOf(name);
    const token = TOKEN_PREFIX + id + randomBytes(TOKEN_RANDOM_BYTES).toString('hex');
    const info = {
      name,
      access,
      workspaces: access === 'operator' ? folders : undefined,
      createdAt: Date.now(),
      createdBy: by.name,
    };
    const stored: StoredToken = { digest: digestOf(token), info };
    if (!(await this.store.putRecord(TOKEN_KIND, id, JSON.stringify(stored), 0))) throw taken(name);
    log.info('A token was made.', { name, access, by: by.name });
    return { ...info, token };
  }

  async revoke(name: string, by: Person): Promise<void> {
    if (sameName(name, OWNER.name))
      throw new Refusal(
        'invalid',
        "The server's own token changes with MUSTER_TOKEN, or with the data folder's token file.",
      );
    const record = await this.store.record(TOKEN_KIND, idOf(name));
    if (!record) throw new Refusal('not_found', `There is no token named "${clip(name, 100)}".`);
    await this.store.removeRecord(TOKEN_KIND, record.id);
    noteRevoked(this.dataFolder, parseToken(record).digest);
    log.info('A token was revoked.', { name, by: by.name });
    this.signals.emit('records', { kind: TOKEN_KIND });
  }

  /** Removes the revoked tokens that a restored backup has brought back. */
  async dropRevoked(): Promise<void> {
    for (const record of await this.store.records(TOKEN_KIND))
      if (wasRevoked(this.dataFolder, parseToken(record).digest)) await this.store.removeRecord(TOKEN_KIND, record.id);
  }

  /** Calls `onRevoked` for each socket or request whose token no longer exists. */
  async review(): Promise<void> {
    const uses = [...this.inUse];
    if (uses.length === 0) return;
    try {
      const valid = new Set((await tokensIn(this.store)).map(({ digest }) => digest));
      for (const { digest, onRevoked } of uses) if (!valid.has(digest)) onRevoked();
    } catch (error) {
      log.error(error);
    }
  }
}

const taken = (name: string): Refusal => new Refusal('conflict', `${name} already has a token. Revoke it first.`);

/** Conversations belong to a name, and a newcomer must not get those of a namesake by chance. */
function refuseInheritance(name: string, listings: Listing[]): void {
  const { length } = listings.filter(({ creator }) => creator && sameName(creator, name));
  if (length > 0)
    throw new Refusal(
      'conflict',
      `An earlier token of ${name} left ${length} conversation${length > 1 ? 's' : ''}. For the same person, let the new token inherit (--inherit). For someone else, choose another name.`,
    );
}

function realFolder(path: string): string {
  try {
    if (isAbsolute(path) && statSync(path).isDirectory()) return realpathSync(path);
  } catch {}
  throw new Refusal('invalid', `The workspace ${clip(path, 300)} is not the absolute path of a folder.`);
}

/** From the outer one, a team could rewrite the inner one's roles, or put a link to any folder in its place. */
function refuseNesting(folders: string[], listed: string[]): void {
  for (const folder of folders) {
    const other = [...folders, ...listed].find(
      (each) => each !== folder && (isInside(each, folder) || isInside(folder, each)),
    );
    if (other)
      throw new Refusal('conflict', `Operators cannot have both ${folder} and ${other}, since one holds the other.`);
  }
}
