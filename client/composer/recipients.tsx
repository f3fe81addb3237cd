import { AtSign, Users } from 'lucide-react';
import { isUnfinishedMention, matching, openingMention, readMention } from '../../shared/client/mentions.ts';
import { LEADER, sameName } from '../../shared/protocol/names.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { isBusy } from '../team/activity.ts';
import { Avatar } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { Picker } from '../ui/picker.tsx';
import type { Choice } from './choice.tsx';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';
import type { Words } from './kept-words.ts';

export type Addressed = Pick<Words, 'text' | 'to'>;

/** How the draft gets its recipient: by a mention, a completion or the chip. */
export function useRecipients(state: TeamState, draft: Draft) {
  const displayName = useDisplayName();
  const recipients = [
    ...state.agents.map((agent) => ({
      name: agent.name,
      aliases: [displayName(agent.name), agent.name.replace(/_\d+$/, ''), agent.role],
      hint: state.paused && isBusy(agent) ? 'paused' : agent.state,
    })),
    { name: 'all', aliases: [displayName('all')], hint: 'Every agent gets a copy' },
  ];
  const names = recipients.map(({ name }) => name);

  /** The text with its mention taken as the recipient, if that leaves no doubt. A second name is never preferred unasked. */
  function resolve(text: string): Addressed | undefined {
    const { meant: [to, other] = [], rest = '' } = readMention(text, recipients) ?? {};
    const replacesAnother = draft.to !== LEADER && draft.to !== to;
    return to && !other && !replacesAnother && !openingMention(rest) ? { to, text: rest } : undefined;
  }

  /** What to ask about a mention that does not resolve. */
  function askWho(send: (words: Addressed) => void): Choice {
    const { text } = draft;
    const mention = openingMention(text) ?? '';
    const { meant = [], rest = text } = readMention(text, recipients) ?? {};
    const dismissed = state.dismissed.some((name) => sameName(name, mention));
    const unknown = dismissed ? `${mention} was dismissed.` : `Nobody on the team is called “${mention}”.`;
    const others = (meant.length > 1 ? meant : names).filter((name) => name !== draft.to);
    return {
      question: `${meant.length > 0 ? 'This could be for more than one agent.' : unknown} Who should get it?`,
      options: [
        ...others.map((to) => ({
          label: displayName(to),
          pick: () => send({ to, text: meant.includes(to) ? rest : text }),
        })),
        { label: `${displayName(draft.to)}, as written`, pick: () => send({ text, to: draft.to }) },
      ],
    };
  }

  const completable = recipients.flatMap((recipient) =>
    [...new Set([recipient.name, displayName(recipient.name)])].map((name) => ({ name, recipient })),
  );
  const completions = [...new Set(matching(draft.text, '@', completable).map(({ recipient }) => recipient))].map(
    ({ name, hint }): Completion => ({
      label: displayName(name),
      hint,
      icon: name === 'all' ? <Users /> : <Avatar name={name} />,
      pick: () => draft.change({ to: name, text: '' }),
    }),
  );

  const chip = (
    <Picker
      icon={AtSign}
      label="Recipient"
      value={draft.to}
      options={[...new Set([...names, draft.to])].map((name) => [name, displayName(name)])}
      onChange={(to) => draft.change({ to })}
      marked={draft.to !== LEADER}
    />
  );

  const type = (text: string): void =>
    draft.change((isUnfinishedMention(text, recipients) ? undefined : resolve(text)) ?? { text });
  /** The draft as it would go. Nothing while its mention is in doubt. */
  const addressed = openingMention(draft.text) ? resolve(draft.text) : { text: draft.text, to: draft.to };
  return { type, addressed, askWho, completions, chip };
}
