import { TriangleAlert } from 'lucide-react';
import { USER } from '../../shared/protocol/names.ts';
import { headline } from '../../shared/util/text.ts';
import { useLive } from '../conversation/context.ts';
import { Banner } from '../ui/banner.tsx';
import { counted } from '../ui/format.ts';

const QUOTED = 5;

/** Warns of all that was said and done after the rewind at `seq`, since undoing it takes that back too. */
export function LaterWork({ seq }: { seq: number }) {
  useLive((live) => live.state?.seq);
  const later = useLive((live) => live.transcript).rows.filter((row) => row.seq > seq);
  const messages = later.flatMap((row) => (row.type === 'message' && row.mail.from === USER ? row.mail : []));
  if (messages.length === 0 && !later.some((row) => row.type === 'round')) return null;
  return (
    <Banner icon={TriangleAlert} tone="warn">
      <p className="font-medium">
        This also takes back the work done since
        {messages.length > 0 && `, and ${counted(messages.length, 'later message')}`}
      </p>
      {messages.slice(0, QUOTED).map(({ message, text }) => (
        <p key={message} className="mt-1 truncate border-l-2 pl-2 text-muted">
          {headline(text, 200)}
        </p>
      ))}
      <p className="mt-1 text-muted">You can bring it back from the notice that this leaves in the feed.</p>
    </Banner>
  );
}
