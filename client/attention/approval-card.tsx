import { type MouseEvent, useState } from 'react';
import type { TeamState } from '../../shared/team-state.ts';
import { CallInput } from '../calls/call-input.tsx';
import { useCommand } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';
import { Card } from './card.tsx';

const WISHES = new Map([
  ['run_command', 'wants to run a command'],
  ['edit_file', 'wants to edit a file'],
  ['write_file', 'wants to write a whole file'],
]);

/** The call is never cut or folded, and the buttons come after it, so all of it is passed on the way to Allow. */
export function ApprovalCard({ approval }: { approval: TeamState['approvals'][number] }) {
  const command = useCommand();
  const [comment, setComment] = useState('');
  const decide = (allow: boolean) => (event: MouseEvent) => {
    // The second half of a double click would land on the next approval, which takes this one's place.
    if (event.detail <= 1)
      command('decide', { approval: approval.approval, allow, comment: comment.trim() || undefined });
  };
  return (
    <Card agent={approval.agent} wants={WISHES.get(approval.tool) ?? `wants to use ${approval.tool}`}>
      <div className="code overflow-clip rounded-lg border bg-panel px-3 py-2">
        <CallInput tool={approval.tool} arguments={approval.arguments} />
      </div>
      <div className="flex gap-2">
        <input
          aria-label="Comment"
          placeholder="Comment (optional)"
          value={comment}
          onChange={(event) => setComment(event.target.value)}
          className="field text-sm"
        />
        <Button onClick={decide(false)}>Refuse</Button>
        <Button look="primary" onClick={decide(true)}>
          Allow
        </Button>
      </div>
    </Card>
  );
}
