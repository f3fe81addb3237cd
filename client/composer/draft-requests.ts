import { use, useEffect, useEffectEvent } from 'react';
import { liveSpans } from '../../shared/state/rewinds.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useLive } from '../conversation/context.ts';
import type { DraftRequest } from '../conversation/live-conversation.ts';
import type { Draft } from './draft.ts';

const GAP = '\n\n';

/** Takes up words that the page hands over, such as a rewound message, ahead of any that are already there. */
export function useDraftRequests(state: TeamState, draft: Draft): void {
  const live = use(ConversationContext);
  const request = useLive(({ draftRequest }) => draftRequest);
  const take = useEffectEvent(({ text, to, attachments = [], rewound: seq }: DraftRequest) => {
    draft.change({
      to,
      text: [...new Set([text, draft.text])].filter(Boolean).join(GAP),
      attached: [...new Set([...attachments, ...(draft.attached ?? [])])],
      // These words were not written for a question that is open now.
      ...(text && { questions: [] }),
      ...(seq && { rewound: { seq, text, attachments, formerTo: draft.to, rewinds: state.rewinds.length } }),
    });
    draft.field.current?.focus();
    live.change({ draftRequest: undefined });
  });
  useEffect(() => request && take(request), [request]);

  // An undo puts the message back in the conversation, so it leaves the composer, unless it was changed there.
  const giveBack = useEffectEvent(() => {
    const { rewound, text, attached } = draft;
    if (!rewound || state.rewinds.length <= rewound.rewinds) return;
    const spans = liveSpans(state.rewinds, state.seq);
    const isBack = spans.some(([after, last]) => after < rewound.seq && rewound.seq <= last);
    if (!isBack || !(text + GAP).startsWith(rewound.text + GAP)) return;
    draft.change({
      to: rewound.formerTo,
      text: text.slice(rewound.text.length + GAP.length),
      attached: attached?.filter((path) => !rewound.attachments.includes(path)),
      rewound: undefined,
    });
  });
  useEffect(() => giveBack(), [state.rewinds.length]);
}
