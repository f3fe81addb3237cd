import type { Listing } from '../../../shared/api/conversations.ts';
import type { Client } from '../../../shared/client/client.ts';
import type { PermissionMode } from '../../../shared/protocol/names.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';
import { WrongUsage } from '../usage.ts';

/** The flags that return to a conversation, and those that set up a new one. */
export interface Choice {
  workspace: string;
  continue?: boolean;
  /** True if it names none. */
  resume?: string | true;
  permissions?: PermissionMode;
  role?: string;
  model?: string;
  workflow?: string;
}

/** Of one workspace or of all, the most recently active first. */
export async function listingsIn(address: Address, workspace?: string): Promise<Listing[]> {
  const { conversations } = await fetchJson<{ conversations: Listing[] }>(address, '/conversations');
  return conversations.filter((listing) => !workspace || listing.workspace === workspace);
}

/** Those that have had a message, and so a title. An editor, or a first message that was refused, leaves empty ones. */
export const conversationsIn = async (address: Address, workspace?: string): Promise<Listing[]> =>
  (await listingsIn(address, workspace)).filter(({ title }) => title);

async function latestIn(address: Address, workspace: string): Promise<string> {
  const [latest] = await conversationsIn(address, workspace);
  if (!latest) throw new WrongUsage(`There is no conversation to continue in ${workspace}.`);
  return latest.id;
}

/** The conversation that `--continue` or `--resume ID` asks for, if either does. It takes the mode that is given. */
export async function returnTo(client: Client, address: Address, choice: Choice): Promise<string | undefined> {
  const { workspace, resume, permissions } = choice;
  const conversation = choice.continue ? await latestIn(address, workspace) : resume;
  if (typeof conversation !== 'string') return undefined;
  if (permissions) await client.request('configure', { conversation, permissions });
  return conversation;
}
