import { GitFork, History, Info } from 'lucide-react';
import { use } from 'react';
import { OUTSIDE, SYSTEM, USER } from '../../shared/protocol/names.ts';
import { whyNotAttend, whyNotRewind } from '../../shared/protocol/rights.ts';
import type { MessageRow } from '../../shared/transcript/rows.ts';
import { screenText } from '../../shared/transcript/screen-text.ts';
import { headline } from '../../shared/util/text.ts';
import { ConversationContext, useIsFound, useMay } from '../conversation/context.ts';
import { titleOf } from '../conversations/title.ts';
import { forkConversation } from '../conversations/transfer.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { isYou, nameOrYou, personName } from '../people/you.ts';
import { WithFileLinks } from '../preview/file-link.tsx';
import { Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { IconButton } from '../ui/button.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { attempt } from '../ui/failure.tsx';
import { Fold } from '../ui/fold.tsx';
import { AnsweredQuestion } from './answered-question.tsx';
import { Attachments } from './attachments.tsx';
import { LinkButton } from './row-tools.tsx';
import { Delivery, Speech, Time } from './speech.tsx';

export function MessageView({ row }: { row: MessageRow }) {
  const { mail, at } = row;
  if (mail.from === USER) return <UserMessage row={row} />;
  if (mail.from === OUTSIDE) return <OutsideData row={row} />;
  if (mail.job) return <CommandEnd row={row} />;
  if (mail.from === SYSTEM && mail.to !== USER) return <Briefing row={row} />;
  // The server's notices quote commands and their output, which are not Markdown.
  const text =
    mail.from === SYSTEM ? (
      <p className="text-sm whitespace-pre-wrap text-muted">
        <WithFileLinks text={mail.text} />
      </p>
    ) : (
      <Markdown text={mail.text} />
    );
  return (
    <Speech from={mail.from} at={at} mail={[mail]}>
      {mail.to === USER ? text : <Clamp height={112}>{text}</Clamp>}
    </Speech>
  );
}

/** Anyone may have written it, so it is shown as it is, with no link or image. */
const OutsideData = ({ row: { mail, at } }: { row: MessageRow }) => (
  <Speech from={mail.from} at={at} mail={[mail]}>
    <div className="code rounded-lg border bg-panel px-3 py-1.5 text-muted">
      <Clamp height={112}>{mail.text}</Clamp>
    </div>
  </Speech>
);

/** The first line names a background command, and the rest is its output, which closes with how it ended. */
function CommandEnd({ row: { mail, at } }: { row: MessageRow }) {
  const [title, ...output] = screenText(mail.text).split('\n');
  return (
    <Speech from={mail.from} at={at} mail={[mail]}>
      <p className="text-sm text-muted">{title}</p>
      <div className="code rounded-lg border bg-panel px-3 py-1.5 text-muted">
        <Clamp tail height={112}>
          {output.join('\n')}
        </Clamp>
      </div>
    </Speech>
  );
}

/** What the server tells an agent mostly repeats the rows around it, so it is one line until opened. */
function Briefing({ row: { mail } }: { row: MessageRow }) {
  const displayName = useDisplayName();
  const text = screenText(mail.text);
  const title = (
    <span className="truncate">
      <span className="font-medium">To {displayName(mail.to)}:</span> {headline(text, 200)}
    </span>
  );
  return (
    <article aria-label={`From ${displayName(SYSTEM)}`} className="flex gap-2.5 text-sm text-muted">
      <Info className="m-[5px] size-3.5 pointer-coarse:mt-[15px]" />
      <div className="min-w-0 flex-1">
        <Fold title={title} startsOpen={useIsFound(mail.text)}>
          <p className="whitespace-pre-wrap">{text}</p>
        </Fold>
      </div>
    </article>
  );
}

function UserMessage({ row }: { row: MessageRow }) {
  const live = use(ConversationContext);
  const { mail, at, seq } = row;
  const forks = useMay(whyNotAttend);
  const rewinds = useMay(whyNotRewind);
  const yours = isYou(mail.person);
  const fork = () => forkConversation(live.id, titleOf(live.state), row);
  return (
    <article
      aria-label={`From ${nameOrYou(mail.person)}`}
      className="ml-auto flex max-w-[85%] flex-col items-end gap-0.5 pt-1"
    >
      {!yours && <bdi className="max-w-full truncate px-1 text-sm font-medium">{personName(mail.person)}</bdi>}
      {mail.replyTo && <AnsweredQuestion message={mail.replyTo} />}
      <Attachments mail={mail} />
      <p
        className={`max-w-full overflow-clip rounded-2xl rounded-br-md px-3.5 py-2 whitespace-pre-wrap ${yours ? 'bg-accent/12' : 'bg-wash'} ${mail.status === 'withdrawn' ? 'text-muted line-through' : ''}`}
      >
        <WithFileLinks text={mail.text} />
      </p>
      {mail.filled !== undefined && mail.filled !== mail.text && (
        <div className="max-w-full px-1 [&_button]:ml-auto">
          <Fold title="As it was filled in">
            <p className="rounded-xl bg-wash px-3.5 py-2 text-sm whitespace-pre-wrap">{screenText(mail.filled)}</p>
          </Fold>
        </div>
      )}
      <footer className="flex max-w-full flex-wrap items-center justify-end gap-1.5 text-xs text-muted [&_svg]:size-3">
        <span className="flex opacity-0 transition-opacity group-hover/row:opacity-100 focus-within:opacity-100 pointer-coarse:opacity-100 [&_svg]:size-3.5!">
          {rewinds && (
            <IconButton
              icon={History}
              label="Rewind to before this message"
              onClick={() => live.change({ rewinding: { seq, message: mail } })}
            />
          )}
          {forks && <IconButton icon={GitFork} label="Fork from before this message" onClick={() => attempt(fork())} />}
          <LinkButton seq={seq} />
        </span>
        <span className="shrink-0">to</span> <Name name={mail.to} />
        <Delivery mail={mail} />
        {mail.edited && <span>Edited</span>}
        <Time at={at} />
      </footer>
    </article>
  );
}
