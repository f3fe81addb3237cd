// The named tokens as the store holds them. `api/people` makes and checks them.
import type { TokenInfo } from '../../../shared/api/tokens.ts';
import type { Records, StoredRecord } from '../../team/ports.ts';

export const TOKEN_KIND = 'token';

export interface StoredToken {
  digest: string;
  info: TokenInfo;
}

export const parseToken = ({ json }: StoredRecord): StoredToken => JSON.parse(json);

export const tokensIn = async (store: Records): Promise<StoredToken[]> =>
  (await store.records(TOKEN_KIND)).map(parseToken);
