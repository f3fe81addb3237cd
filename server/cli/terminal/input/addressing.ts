// `@NAME` at the start of a message.
import { matching, openingMention, readMention } from '../../../../shared/client/mentions.ts';
import { LEADER } from '../../../../shared/protocol/names.ts';
import type { TeamState } from '../../../../shared/state/team-state.ts';
import type { Option } from './composer.ts';

const recipientsIn = ({ agents }: TeamState) => [
  ...(agents[0] ? [] : [{ name: LEADER, aliases: [], hint: '' }]),
  ...agents.map(({ name, role, state }) => ({ name, aliases: [name.replace(/_\d+$/, ''), role], hint: state })),
  { name: 'all', aliases: [], hint: 'Every agent gets a copy' },
];

export const mentionOptions = (typed: string, state: TeamState): Option[] =>
  matching(typed, '@', recipientsIn(state)).map(({ name, hint }) => ({ label: `@${name}`, hint, text: `@${name} ` }));

/** The space ends a name that stands alone. */
const mentionIn = (typed: string, state: TeamState) => readMention(`${typed} `, recipientsIn(state));

export const namesAgent = (typed: string, state: TeamState): boolean => mentionIn(typed, state) !== undefined;

/** Whom the typed text is for. A path, such as `@src/cart.js`, is only words. It throws if the name is in doubt. */
export function addressed(typed: string, state: TeamState): { text: string; to?: string } {
  const { meant: [to, ...others] = [], rest = '' } = mentionIn(typed, state) ?? {};
  if (others.length > 0) throw new Error(`That could be for ${[to, ...others].join(' or ')}.`);
  if (to && !rest) throw new Error(`Write your message after @${to}.`);
  if (to) return { text: rest.trimEnd(), to };
  const name = openingMention(typed);
  if (name && !/[./]/.test(name)) throw new Error(`Nobody on the team is called “${name}”.`);
  return { text: typed };
}
