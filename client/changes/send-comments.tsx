import { MessageSquare } from 'lucide-react';
import { use, useState } from 'react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { counted } from '../ui/format.ts';
import { CommentField } from './comment-field.tsx';
import { messageTo, recipientOf, useComments } from './comments.ts';

/** Sends each agent one message with the comments on its lines. It is there only while there are any. */
export function SendComments() {
  const live = use(ConversationContext);
  const { comments, remove } = useComments();
  const [open, setOpen] = useState(false);
  const written = comments.filter(({ text }) => text.trim());
  if (!useMay(whyNotSteer) || (written.length === 0 && !open)) return null;

  async function send(): Promise<void> {
    const recipient = (comment: (typeof written)[number]) => recipientOf(live.state as TeamState, comment);
    for (const to of new Set(written.map(recipient))) {
      const theirs = written.filter((comment) => recipient(comment) === to);
      await connection.request('send', { conversation: live.id, to, text: messageTo(to, theirs), when: 'after' });
      remove(...theirs.map(({ id }) => id));
    }
  }
  return (
    <>
      <Button look="primary" onClick={() => setOpen(true)}>
        <MessageSquare /> Send {counted(written.length, 'comment')}
      </Button>
      {open && (
        <FormDialog title="Send comments" verb="Send" onSubmit={send} onClose={() => setOpen(false)}>
          {comments.map((comment) => (
            <CommentField key={comment.id} comment={comment} detached />
          ))}
        </FormDialog>
      )}
    </>
  );
}
