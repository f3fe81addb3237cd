import { ArrowUp, AtSign, ListEnd, Square } from 'lucide-react';
import { type KeyboardEvent, useId, useState } from 'react';
import { LEADER } from '../../shared/names.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { useCommand } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { displayName } from '../team/identity.tsx';
import { isRunning } from '../team/team-dock.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Spinner } from '../ui/marks.tsx';
import { Picker } from '../ui/picker.tsx';
import { Completions } from './completions.tsx';
import { ComposerFrame } from './composer-frame.tsx';
import type { Draft } from './draft.ts';
import { DraftField } from './draft-field.tsx';
import { completions, splitMention } from './mentions.ts';

export function Composer({ conversation, state, draft }: { conversation: string; state: TeamState; draft: Draft }) {
  const command = useCommand();
  const listId = useId();
  /** The highlighted completion, or -1 once Escape has closed the list. */
  const [active, setActive] = useState(0);
  const names = [...state.agents.map((agent) => agent.name), 'all'];
  const offered = active < 0 ? [] : completions(draft.text, names);
  const running = isRunning(state);

  const pick = (to: string) => draft.change({ to, text: '' });
  const send = (when: 'now' | 'after') =>
    draft.submit(({ id, text, to }) =>
      connection.request('send', { id: `${id}-${when}`, conversation, text, to, when }),
    );

  function onKeyDown(event: KeyboardEvent): void {
    const choice = offered[active];
    const action = choice
      ? {
          ArrowDown: () => setActive((active + 1) % offered.length),
          ArrowUp: () => setActive((active + offered.length - 1) % offered.length),
          Enter: () => pick(choice),
          Tab: () => pick(choice),
          Escape: () => setActive(-1),
        }[event.key]
      : {
          Escape: running && !event.repeat && (() => command('stop', {})),
          Backspace: !draft.text && (() => pick(LEADER)),
        }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div className="column shrink-0 pb-3 sm:pb-4">
      <ComposerFrame error={draft.error}>
        {offered.length > 0 && <Completions id={listId} names={offered} active={active} onPick={pick} />}
        <DraftField
          draft={draft}
          autoFocus={matchMedia('(pointer: fine)').matches}
          aria-label="Message"
          aria-controls={offered.length > 0 ? listId : undefined}
          aria-activedescendant={offered.length > 0 ? `${listId}-${active}` : undefined}
          placeholder={running ? 'Redirect the team, or @ a member' : 'Write a message, or @ a member'}
          onChange={({ target: { value } }) => {
            setActive(0);
            draft.change(splitMention(value, names) ?? { text: value });
          }}
          onKeyDown={onKeyDown}
          onEnter={(event) => send(event.altKey ? 'after' : 'now')}
          className="px-3.5 pt-3 pb-1 outline-none"
        />
        <div className="flex items-center gap-1.5 p-2">
          <Picker
            icon={AtSign}
            label="Recipient"
            value={draft.to}
            options={[...new Set([...names, draft.to])].map((name) => [name, displayName(name)])}
            onChange={(to) => draft.change({ to })}
            marked={draft.to !== LEADER}
          />
          <span className="flex-1" />
          {draft.sending && <Spinner />}
          {running && (
            <>
              <Button
                look="quiet"
                title="Deliver when the turn ends (Alt+Enter)"
                className="h-7! px-2!"
                disabled={!draft.sendable}
                onClick={() => send('after')}
              >
                <ListEnd /> Queue
              </Button>
              <IconButton
                icon={Square}
                look="plain"
                label="Stop (Esc)"
                className="[&_svg]:size-3 [&_svg]:fill-current"
                onClick={() => command('stop', {})}
              />
            </>
          )}
          <IconButton
            icon={ArrowUp}
            look="primary"
            label={running ? 'Send now, interrupting' : 'Send'}
            disabled={!draft.sendable}
            onClick={() => send('now')}
          />
        </div>
      </ComposerFrame>
    </div>
  );
}
