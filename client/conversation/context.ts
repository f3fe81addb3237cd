import { createContext, use, useSyncExternalStore } from 'react';
import type { Command, CommandOf } from '../../shared/protocol/commands.ts';
import type { Person } from '../../shared/protocol/people.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { wordsOf } from '../feed/story.ts';
import { you } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { attempt } from '../ui/failure.tsx';
import type { LiveConversation } from './live-conversation.ts';

export const ConversationContext = createContext(undefined as unknown as LiveConversation);

/** One value of the open conversation. The component renders again only when that value changes. */
export function useLive<Value>(select: (live: LiveConversation) => Value): Value {
  const live = use(ConversationContext);
  return useSyncExternalStore(live.listen, () => select(live));
}

/** Whether you may do in the open conversation what one of the rules in `shared/protocol/rights.ts` is about. */
export const useMay = (whyNot: (person: Person, state: TeamState) => string | undefined): boolean =>
  useLive(({ state }) => Boolean(state && !whyNot(you(), state)));

/** Whether the open search has a word in these texts, which should then be in sight. */
export const useIsFound = (...texts: (string | undefined)[]): boolean =>
  useLive(({ filter }) => wordsOf(filter).some((word) => texts.some((text) => text?.toLowerCase().includes(word))));

type Act = Extract<Command, { conversation: string }>['type'];

/** Sends a command about the open conversation, and shows its error if it fails. */
export function useCommand() {
  const { id } = use(ConversationContext);
  return <Type extends Act>(type: Type, fields: Omit<CommandOf<Type>, 'type' | 'id' | 'conversation'>): void =>
    attempt(connection.request(type, { conversation: id, ...fields } as never));
}
