// The owner's sign-in at one server's address. It is a file in the data folder, so that several Muster servers share it.
import { hash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { writePrivately } from '../../../platform/data/write-privately.ts';

export const NEEDS_SIGN_IN = 'It needs a sign-in. An owner can give that in Muster’s settings, under MCP servers';

/** What an authorisation server has given Muster, and where that server is. */
interface Grant {
  discovery?: OAuthDiscoveryState;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
}

/** A sign-in for which the browser has been sent away. */
export interface Attempt extends Grant {
  state: string;
  redirectUrl: string;
  verifier?: string;
}

interface Saved {
  grant?: Grant;
  attempt?: Attempt;
}

export class Account {
  /** What the server's last refusal said of where to sign in, and for what. */
  challenge?: { resourceMetadataUrl?: URL; scope?: string };
  readonly file: string;

  /** Every secret that it reads or writes is added to `secrets`. */
  constructor(
    dataFolder: string,
    readonly url: string,
    readonly settings: McpEntry['oauth'],
    private readonly secrets: Set<string>,
  ) {
    this.file = join(dataFolder, 'mcp-sign-ins', `${hash('sha256', url).slice(0, 32)}.json`);
    this.read();
  }

  read(): Saved {
    return this.noteSecrets(unlessFails(() => Object(JSON.parse(readFileSync(this.file, 'utf8')))) ?? {});
  }

  change(fields: Saved): void {
    writePrivately(this.file, JSON.stringify(this.noteSecrets({ ...this.read(), ...fields })));
  }

  forget(): void {
    rmSync(this.file, { force: true });
  }

  private noteSecrets(saved: Saved): Saved {
    const { tokens, client } = saved.grant ?? {};
    for (const secret of [tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret])
      if (secret) this.secrets.add(secret);
    return saved;
  }
}
