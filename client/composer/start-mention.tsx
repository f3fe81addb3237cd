import { useState } from 'react';
import { openingMention, readMention } from '../../shared/client/mentions.ts';
import { LEADER } from '../../shared/protocol/names.ts';
import { ChoicePanel } from './choice.tsx';
import type { Draft } from './draft.ts';

/** A new conversation has one agent, so a first message that mentions anyone else is asked about before it goes. */
export function useStartMention(draft: Draft, send: () => void, agent = 'Leader') {
  const [heldDraft, setHeldDraft] = useState<string>();
  const mention = openingMention(draft.text);
  const reachesAgent = !mention || readMention(draft.text, [{ name: LEADER, aliases: [agent, 'all', 'everyone'] }]);
  const panel = !reachesAgent && heldDraft === draft.id && (
    <ChoicePanel
      question={`Nobody is called “${mention}” yet. A conversation starts with one agent, which you choose below.`}
      options={[{ label: `${agent}, as written`, pick: send }]}
    />
  );
  return { panel, check: (): void => (reachesAgent ? send() : setHeldDraft(draft.id)) };
}
