import { LEADER, sameName } from '../../shared/names.ts';
import { useChoice } from './choice.tsx';
import type { Draft } from './draft.ts';
import { openingMention } from './mentions.ts';

/** A new conversation has one agent, so a first message that mentions anyone else is asked about before it goes. */
export function useFirstMention(draft: Draft, agent = 'Leader') {
  const { panel, ask } = useChoice(draft);
  function check(send: () => void): void {
    const mention = openingMention(draft.text);
    const reachesAgent = [LEADER, 'all', 'everyone', agent].some((name) => sameName(name, mention ?? name));
    if (reachesAgent) send();
    else
      ask({
        question: `Nobody is called @${mention} yet. A conversation starts with one agent, which you choose below.`,
        options: [{ label: `Send to ${agent} as written`, pick: send }],
      });
  }
  return { panel, check };
}
