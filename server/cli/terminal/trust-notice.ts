import type { SetUp } from '../../../shared/api/library/set-up.ts';
import { SET_UP_NOUNS } from '../../../shared/protocol/names.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';

/** Says what of a workspace's set-up waits for trust, if anything does. `how` ends the sentence. */
export async function trustNotice(address: Address, workspace: string, how: string): Promise<string | undefined> {
  const { items } = await fetchJson<SetUp>(address, `/set-up?workspace=${encodeURIComponent(workspace)}`);
  const held = new Set(items.filter(({ state }) => state === 'needs-trust').map(({ kind }) => SET_UP_NOUNS[kind]));
  const kinds = new Intl.ListFormat('en').format(held);
  return kinds ? `This workspace’s ${kinds} wait until you trust it, ${how}.` : undefined;
}
