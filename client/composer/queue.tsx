import { ListEnd, Pencil, X } from 'lucide-react';
import { USER } from '../../shared/names.ts';
import type { Mail } from '../../shared/records.ts';
import { whyNotRevise } from '../../shared/rights.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { useCommand } from '../conversation/context.ts';
import { you } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { Name } from '../team/identity.tsx';
import { IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { isEnter } from '../ui/keys.ts';

/** The messages that wait for a turn to end and that you may still change, the oldest first. */
export const queuedIn = (state: TeamState): Mail[] =>
  state.agents
    .flatMap(({ inbox }) =>
      inbox.filter(({ from, kind, urgency }) => from === USER && kind === 'user' && urgency !== 'now'),
    )
    .filter((mail) => !whyNotRevise(you(), state, mail))
    .sort((a, b) => a.at - b.at);

/** They stay in reach here while a busy feed carries them out of sight. */
export function Queue({ queued, onEdit }: { queued: Mail[]; onEdit(mail: Mail): void }) {
  const command = useCommand();
  if (queued.length === 0) return null;
  return (
    <ul
      aria-label="Queued messages"
      className="mx-2.5 max-h-28 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-panel"
    >
      {queued.map((mail) => (
        <li key={mail.message} className="flex items-center gap-2 py-0.5 pr-1 pl-2.5 text-sm">
          <ListEnd className="size-3.5 text-muted" />
          <span className="flex max-w-1/3 shrink-0">
            <Name name={mail.to} />
          </span>
          <span className="min-w-0 flex-1 truncate text-muted">{mail.text}</span>
          <span className="flex">
            <IconButton
              icon={Pencil}
              label="Edit queued message"
              className="[&_svg]:size-3.5"
              onClick={() => onEdit(mail)}
            />
            <IconButton
              icon={X}
              label="Withdraw queued message"
              onClick={() => command('withdraw', { message: mail.message })}
            />
          </span>
        </li>
      ))}
    </ul>
  );
}

export function QueueEditor({ conversation, mail, onClose }: { conversation: string; mail: Mail; onClose(): void }) {
  const save = (form: FormData) =>
    connection.request('edit', { conversation, message: mail.message, text: String(form.get('text')) });
  return (
    <FormDialog title="Edit queued message" onSubmit={save} onClose={onClose}>
      <textarea
        name="text"
        aria-label="Queued message"
        required
        defaultValue={mail.text}
        onFocus={({ target }) => target.setSelectionRange(mail.text.length, mail.text.length)}
        onKeyDown={(event) => {
          if (!isEnter(event)) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
        className="field block max-h-[40dvh] min-h-20 resize-none py-2 field-sizing-content"
      />
    </FormDialog>
  );
}
