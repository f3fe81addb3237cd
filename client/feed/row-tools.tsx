import { Link, ScanText } from 'lucide-react';
import { use } from 'react';
import type { MessageRow, RoundRow } from '../../shared/transcript/rows.ts';
import { ConversationContext } from '../conversation/context.ts';
import { Spend } from '../team/spend.tsx';
import { formatSpan } from '../team/time.tsx';
import { IconButton } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { attempt } from '../ui/failure.tsx';

/** What a row cost and what can be done with it. It shows under the pointer, or after a tap. */
export function RowTools({ row }: { row: MessageRow | RoundRow }) {
  const live = use(ConversationContext);
  const text = row.type === 'round' ? row.text : row.mail.text;
  return (
    <div className="absolute top-0 right-1 flex max-w-[90%] items-center rounded-lg border bg-raised text-xs text-muted opacity-0 shadow-xs group-hover/row:opacity-100 has-focus-visible:opacity-100 pointer-coarse:pointer-events-none pointer-coarse:group-focus-within/row:pointer-events-auto pointer-coarse:group-focus-within/row:opacity-100 [&_button]:size-6.5 [&_svg]:size-3.5">
      {row.type === 'round' && row.end && (
        <span className="flex min-w-0 gap-1 px-2 whitespace-nowrap select-none">
          {formatSpan(row.end.at - row.at)} · <Spend usage={row.end.usage} />
        </span>
      )}
      {row.type === 'round' && !row.summary && (
        <IconButton
          icon={ScanText}
          label="Show what the model was sent"
          onClick={() => live.change({ inspected: { agent: row.agent, seq: row.seq } })}
        />
      )}
      {text && <CopyButton label="Copy text" text={text} />}
      <LinkButton seq={row.seq} />
    </div>
  );
}

/** Puts the row's address in the address bar, and on the clipboard where the browser offers one. */
export function LinkButton({ seq }: { seq: number }) {
  const live = use(ConversationContext);
  function link(): void {
    live.show(seq);
    if (navigator.clipboard) attempt(navigator.clipboard.writeText(location.href));
  }
  return <IconButton icon={Link} label="Go here and copy the link" onClick={link} />;
}
