import type { ServerStatus } from '../../shared/api/conversations.ts';
import { sameName } from '../../shared/protocol/names.ts';
import type { Access, Person } from '../../shared/protocol/people.ts';
import { type Standing, whyNotAs, whyNotAttend } from '../../shared/protocol/rights.ts';
import { withActor } from '../../shared/transcript/rows.ts';
import { session } from '../session/session.ts';

/** Whoever holds this browser's token. It stays the same for as long as the page is loaded. */
export const you = (): Person => (session.get().status as ServerStatus).you;

export const youAreAtLeast = (access: Access): boolean => !whyNotAs(you(), access);

/** The name of the server's own token, which also stands for whatever names nobody. */
const FIRST_OWNER = 'owner';

export const isYou = (name = FIRST_OWNER): boolean => sameName(name, you().name);

export const personName = (name = FIRST_OWNER): string => (name === FIRST_OWNER ? 'Owner' : name);

export const nameOrYou = (name?: string): string => (isYou(name) ? 'You' : personName(name));

/** Whether anyone but you may be at work in a conversation. */
export const hasCompany = ({ creator, shared }: Standing): boolean => Boolean(shared) || !isYou(creator);

/** Words of the journal, as they are true for you. */
export const retold = (words: string, conversation?: Standing, person?: string): string =>
  withActor(words, person ? nameOrYou(person) : conversation && hasCompany(conversation) ? 'Someone' : 'You');

/** Whether its approvals and questions are for you too. */
export const isInYourCare = (conversation: Standing): boolean => !whyNotAttend(you(), conversation);

export const ACCESS: Record<Access, { label: string; meaning: string }> = {
  viewer: { label: 'Viewer', meaning: 'Watches the conversations that are shared.' },
  operator: {
    label: 'Operator',
    meaning: 'Works in own and shared conversations, in the listed workspaces and inside the sandbox.',
  },
  owner: { label: 'Owner', meaning: 'Sees and changes everything, and can let commands out of the sandbox.' },
};
