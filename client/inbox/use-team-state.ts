import { useEffect, useState } from 'react';
import { applyEvent } from '../../shared/state/apply-event.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { connection } from '../session/session.ts';

/**
 * Follows a conversation's state, without its transcript. A connection holds one subscription for each conversation,
 * so this is not for use on that conversation's own page.
 */
export function useTeamState(conversation: string): { state?: TeamState; error?: string } {
  const [known, setKnown] = useState<{ state?: TeamState; error?: string }>({});
  useEffect(() => {
    let state: TeamState | undefined;
    return connection.subscribe(conversation, {
      onFrames(frames) {
        const before = state?.seq;
        for (const frame of frames) {
          if (frame.type === 'snapshot') state = frame.state;
          else if (frame.type === 'event' && state && frame.seq > state.seq) applyEvent(state, frame);
        }
        if (state?.seq !== before) setKnown({ state });
      },
      onError: ({ message }) => setKnown({ error: message }),
    });
  }, [conversation]);
  return known;
}
