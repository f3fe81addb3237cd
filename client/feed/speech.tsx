import { ArrowRight, Check, CheckCheck, Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { SYSTEM, USER } from '../../shared/protocol/names.ts';
import type { SentMail } from '../../shared/transcript/rows.ts';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { Spend } from '../team/spend.tsx';
import { formatMoment, formatTime } from '../ui/format.ts';
import { Tag, type Tone } from '../ui/marks.tsx';
import { Remarks } from './remarks.tsx';

const KINDS: Partial<Record<SentMail['kind'], [Tone, string]>> = {
  task: ['accent', 'Task'],
  question: ['warn', 'Question'],
  answer: ['muted', 'Answer'],
  result: ['good', 'Result'],
  failure: ['bad', 'Failure'],
  note: ['muted', 'Note'],
};

interface Props {
  from: string;
  at: number;
  /** The messages that carry these words, if any do. */
  mail: SentMail[];
  /** It follows the same speaker, and so needs no heading. */
  continues?: boolean;
  children: ReactNode;
}

/** What an agent said, under its name. Only people's words are ever set to the right, in a bubble. */
export function Speech({ from, at, mail, continues, children }: Props) {
  const displayName = useDisplayName();
  return (
    <article aria-label={`From ${displayName(from)}`} className="grid grid-cols-[1.5rem_minmax(0,1fr)] gap-x-2.5">
      {!continues && (
        <>
          <Avatar name={from} />
          <header className="flex min-h-6 flex-wrap items-center gap-x-1.5 text-sm">
            <Name name={from} />
            {mail.map((sent) => (
              <Address key={sent.message} mail={sent} />
            ))}
            <Time at={at} />
          </header>
        </>
      )}
      <div className="col-start-2 space-y-1 overflow-y-clip">
        {children}
        <Remarks mail={mail} />
      </div>
    </article>
  );
}

function Address({ mail }: { mail: SentMail }) {
  const kind = mail.to === USER && mail.kind !== 'question' ? undefined : KINDS[mail.kind];
  return (
    <>
      <span className="flex min-w-0 items-center gap-1.5">
        <ArrowRight role="img" aria-label="to" className="size-3 text-muted" />
        <Name name={mail.to} />
      </span>
      {kind && <Tag tone={kind[0]}>{[mail.plan ? 'Plan' : kind[1], mail.task].join(' ').trim()}</Tag>}
      {(mail.to !== USER || mail.status === 'answered') && <Delivery mail={mail} />}
      {mail.usage && <Spend usage={mail.usage} className="ml-1 text-xs text-muted max-sm:hidden" />}
    </>
  );
}

export function Delivery({ mail: { status, urgency, to, screened } }: { mail: SentMail }) {
  // The server acts on a command at once.
  if (to === SYSTEM) return null;
  const queued = urgency === 'after' ? 'Queued for later' : 'Queued';
  return (
    <span className="flex shrink-0 items-center gap-1 text-xs text-muted [&_svg]:size-3">
      {status === 'queued' && <Clock />}
      {status === 'read' && <Check />}
      {status === 'answered' && <CheckCheck className="text-good" />}
      {{ queued, read: 'Read', answered: 'Answered', withdrawn: 'Withdrawn' }[status]}
      {screened && <Tag tone="warn">Changed by a guardrail</Tag>}
    </span>
  );
}

export function Time({ at }: { at: number }) {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return (
    <time
      title={new Date(at).toLocaleString()}
      className="ml-auto shrink-0 text-xs text-muted tabular-nums max-sm:hidden"
    >
      {isToday ? formatTime(at) : formatMoment(at)}
    </time>
  );
}
