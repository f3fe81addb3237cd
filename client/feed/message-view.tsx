import { GitFork, History, Pencil, Undo2 } from 'lucide-react';
import { use, useState } from 'react';
import { SYSTEM, USER } from '../../shared/names.ts';
import type { MessageRow } from '../../shared/transcript-rows.ts';
import { goTo } from '../app/route.ts';
import { ConversationContext, useCommand } from '../conversation/context.ts';
import { handedOver } from '../conversation/live-conversation.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { connection } from '../session/session.ts';
import { Name } from '../team/identity.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { attempt } from '../ui/failure.tsx';
import { Attachments } from './attachments.tsx';
import { LinkButton } from './row-tools.tsx';
import { Delivery, Speech, Time } from './speech.tsx';

export function MessageView({ row }: { row: MessageRow }) {
  const { mail, at } = row;
  if (mail.from === USER) return <UserMessage row={row} />;
  // The server's notices quote commands and their output, which are not Markdown.
  const text =
    mail.from === SYSTEM ? (
      <p className="text-sm whitespace-pre-wrap text-muted">{mail.text}</p>
    ) : (
      <Markdown text={mail.text} />
    );
  return (
    <Speech from={mail.from} at={at} mail={[mail]}>
      {mail.to === USER ? text : <Clamp height={112}>{text}</Clamp>}
    </Speech>
  );
}

function UserMessage({ row: { mail, at, seq } }: { row: MessageRow }) {
  const command = useCommand();
  const live = use(ConversationContext);
  const conversation = live.id;
  const [edited, setEdited] = useState<string>();
  const { message } = mail;
  const changeable = mail.status === 'queued' && mail.urgency === 'after';
  // The editor closes only once the server has the edit, so one that comes too late keeps its words.
  const save = (text: string) =>
    attempt(connection.request('edit', { conversation, message, text }).then(() => setEdited(undefined)));
  async function fork(): Promise<void> {
    const copy = await connection.request('fork', { conversation, seq });
    handedOver.set(copy.conversation, { text: mail.text, to: mail.to });
    goTo(copy.conversation);
  }
  return (
    <article aria-label="From You" className="ml-auto flex max-w-[85%] flex-col items-end gap-0.5 pt-1">
      <Attachments mail={mail} />
      <p
        className={`max-w-full overflow-clip rounded-2xl rounded-br-md bg-accent/12 px-3.5 py-2 whitespace-pre-wrap ${mail.status === 'withdrawn' ? 'text-muted line-through' : ''}`}
      >
        {mail.text}
      </p>
      <footer className="flex max-w-full items-center gap-1.5 text-xs text-muted [&_svg]:size-3">
        <span className="flex opacity-0 transition-opacity group-hover/row:opacity-100 focus-within:opacity-100 pointer-coarse:opacity-100 [&_svg]:size-3.5!">
          <IconButton
            icon={History}
            label="Rewind to before this message"
            onClick={() => live.change({ rewinding: { seq, message: mail } })}
          />
          <IconButton icon={GitFork} label="Fork from before this message" onClick={() => attempt(fork())} />
          <LinkButton seq={seq} />
        </span>
        <span className="shrink-0">to</span> <Name name={mail.to} />
        <Delivery mail={mail} />
        {mail.edited && <span>Edited</span>}
        <Time at={at} />
        {changeable && (
          <>
            <IconButton icon={Pencil} label="Edit message" onClick={() => setEdited(mail.text)} />
            <IconButton icon={Undo2} label="Withdraw message" onClick={() => command('withdraw', { message })} />
          </>
        )}
      </footer>
      {edited !== undefined && (
        <div className="flex w-full flex-wrap justify-end gap-2">
          <textarea
            aria-label="Edited message"
            value={edited}
            onChange={(event) => setEdited(event.target.value)}
            rows={3}
            className="field"
          />
          <Button onClick={() => setEdited(undefined)}>Cancel</Button>
          <Button look="primary" onClick={() => save(edited)}>
            Save
          </Button>
        </div>
      )}
    </article>
  );
}
