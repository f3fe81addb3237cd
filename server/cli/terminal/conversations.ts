import type { Listing } from '../../../shared/api/conversations.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';
import { WrongUsage } from '../usage.ts';

/** The flags that return to a conversation, and those that set up a new one. */
export interface Choice {
  workspace: string;
  continue?: boolean;
  /** True if it names none. */
  resume?: string | true;
  role?: string;
  model?: string;
  workflow?: string;
}

/** The most recently active first. */
export async function conversationsIn(address: Address, workspace: string): Promise<Listing[]> {
  const { conversations } = await fetchJson<{ conversations: Listing[] }>(address, '/conversations');
  return conversations.filter((listing) => listing.workspace === workspace);
}

/** The conversation that `--continue` or `--resume ID` asks for, if either does. */
export async function chosenConversation(address: Address, choice: Choice): Promise<string | undefined> {
  if (!choice.continue) return choice.resume === true ? undefined : choice.resume;
  const [latest] = await conversationsIn(address, choice.workspace);
  if (!latest) throw new WrongUsage(`There is no conversation to continue in ${choice.workspace}.`);
  return latest.id;
}
