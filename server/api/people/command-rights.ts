// Applies the rights of shared/protocol/rights.ts to each command.
import type { Listing } from '../../../shared/api/conversations.ts';
import type { Command, CommandOf } from '../../../shared/protocol/commands.ts';
import type { PermissionMode } from '../../../shared/protocol/names.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import {
  isOwner,
  maySee,
  modesFor,
  whyNotAllow,
  whyNotAs,
  whyNotAttend,
  whyNotGoTo,
  whyNotManage,
  whyNotRevise,
  whyNotRewind,
  whyNotSteer,
  whyNotWorkIn,
} from '../../../shared/protocol/rights.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { noSuchConversation } from '../../team/journal/conversation.ts';
import type { Store } from '../../team/ports.ts';

export type ConversationCommand = Extract<Command, { conversation: string }>;

const WATCHING: readonly Command['type'][] = ['subscribe', 'unsubscribe', 'history', 'watch', 'ping'];

export function refuseIf(why: string | undefined): void {
  if (why) throw new Refusal('forbidden', why);
}

/** A conversation that is hidden from `by` is refused as if it did not exist. */
export async function findVisible(store: Pick<Store, 'find'>, by: Person, id: string): Promise<Listing> {
  const listing = await store.find(id);
  if (!listing || !maySee(by, listing)) throw noSuchConversation(id);
  return listing;
}

/** What can be refused without the conversation, so that no server loads one for somebody who may not see it. */
export async function screenCommand(store: Pick<Store, 'find'>, by: Person, command: Command): Promise<void> {
  if (!WATCHING.includes(command.type)) refuseIf(whyNotAs(by, 'operator'));
  if ('conversation' in command && command.type !== 'unsubscribe') await findVisible(store, by, command.conversation);
}

/** Called within the decision, so that the mode or the approval cannot change between the check and the act. */
export function checkCommand(by: Person, command: ConversationCommand, state: TeamState): void {
  if (isOwner(by)) return;
  if (!maySee(by, state)) throw noSuchConversation(command.conversation);
  refuseIf(whyNot(by, command, state));
}

function whyNot(by: Person, command: ConversationCommand, state: TeamState): string | undefined {
  switch (command.type) {
    case 'subscribe':
    case 'unsubscribe':
    case 'history':
      return undefined;
    case 'stop':
    case 'kill':
    case 'decline':
      return whyNotAttend(by, state);
    case 'fork':
      return whyNotAttend(by, state) ?? whyNotGoTo(by, state, (command.seq ?? Infinity) - 1);
    case 'send':
    case 'resume':
    case 'switch':
    case 'rename':
      return whyNotSteer(by, state);
    case 'configure':
      return whyNotSteer(by, state) ?? whyNotMode(by, command.permissions);
    case 'edit':
    case 'withdraw': {
      const mail = state.agents.flatMap(({ inbox }) => inbox).find(({ message }) => message === command.message);
      return mail ? whyNotRevise(by, state, mail) : whyNotSteer(by, state);
    }
    case 'decide': {
      if (command.keep) return 'Only an owner can keep an approval for the workspace.';
      const approval = state.approvals.find((open) => open.approval === command.approval);
      if (approval && command.allow) return whyNotAllow(by, state, approval);
      // The agent reads a comment as it would a message.
      return command.comment ? whyNotSteer(by, state) : whyNotAttend(by, state);
    }
    case 'rewind':
      return whyNotRewind(by, state, command.overwrite) ?? whyNotGoTo(by, state, command.seq - 1);
    case 'share':
    case 'delete':
      return whyNotManage(by, state);
  }
}

const whyNotMode = (by: Person, mode?: PermissionMode): string | undefined =>
  mode && !modesFor(by).includes(mode) ? `Only an owner can choose the mode ${mode}.` : undefined;

export function checkCreate(by: Person, { workspace, permissions, demo }: CommandOf<'create'>): void {
  refuseIf(workspace === undefined || demo ? whyNotAs(by, 'operator') : whyNotWorkIn(by, workspace));
  refuseIf(whyNotMode(by, permissions));
}

/** The mode that somebody gets where an owner would get `mode`. */
export const modeFor = (by: Person, mode: PermissionMode): PermissionMode =>
  modesFor(by).includes(mode) ? mode : 'workspace';

/** The workspace that somebody gets where an owner would get `usual`. */
export const workspaceFor = (by: Person, usual: string): string =>
  whyNotWorkIn(by, usual) ? (by.workspaces?.[0] ?? '') : usual;
