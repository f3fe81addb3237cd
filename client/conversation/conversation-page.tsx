import { CircleSlash, Users } from 'lucide-react';
import { useEffect, useState, useSyncExternalStore } from 'react';
import type { TeamState } from '../../shared/team-state.ts';
import { closeOverlays, layout } from '../app/layout.ts';
import { goTo } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { Attention } from '../attention/attention.tsx';
import { Composer } from '../composer/composer.tsx';
import { useDraft } from '../composer/draft.ts';
import { ConversationMenu } from '../conversations/conversation-menu.tsx';
import { titleOf } from '../conversations/state-mark.tsx';
import { Feed } from '../feed/feed.tsx';
import { session } from '../session/session.ts';
import { TeamDock } from '../team/team-dock.tsx';
import { Button } from '../ui/button.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { ConversationContext } from './context.ts';
import { LiveConversation } from './live-conversation.ts';

export function ConversationPage({ id, seq }: { id: string; seq?: number }) {
  const [live] = useState(() => new LiveConversation(id));
  useEffect(() => live.follow(), [live]);
  useSyncExternalStore(live.listen, () => live.revision);
  const error = session.use('deleted').includes(id) ? 'This conversation was deleted.' : live.error;

  if (error || !live.ready || !live.state) return <Placeholder error={error} />;
  return (
    <ConversationContext value={live}>
      <Conversation id={id} seq={seq} state={live.state} />
    </ConversationContext>
  );
}

function Conversation({ id, seq, state }: { id: string; seq?: number; state: TeamState }) {
  const draft = useDraft(id);
  const title = titleOf(state);
  useEffect(() => {
    document.title = `${title} · Muster`;
    return () => {
      document.title = 'Muster';
    };
  }, [title]);

  function addressTo(to: string): void {
    closeOverlays();
    draft.change({ to });
    draft.field.current?.focus();
  }

  return (
    <>
      <main className="flex min-w-0 flex-1 flex-col">
        <TopBar>
          <h1 className="truncate text-sm font-medium">{title}</h1>
          {state.demo && <Tag tone="accent">Demo: scripted model</Tag>}
          <span className="flex-1" />
          <Button
            look="quiet"
            aria-label="Show team"
            className="px-2! xl:hidden"
            onClick={() => layout.set({ drawer: 'team' })}
          >
            <Users /> {state.agents.length}
          </Button>
          <ConversationMenu conversation={id} title={title} />
        </TopBar>
        <Feed seq={seq} />
        <Attention state={state} />
        <Composer conversation={id} state={state} draft={draft} />
      </main>
      <TeamDock state={state} onMessage={addressTo} />
    </>
  );
}

function Placeholder({ error }: { error?: string }) {
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar />
      <div className="m-auto flex max-w-full flex-col items-center gap-3 p-6 pb-24 text-center text-muted">
        {error ? <CircleSlash className="size-6" /> : <Spinner />}
        <p role={error ? 'alert' : 'status'}>{error ?? 'Opening…'}</p>
        {error && <Button onClick={() => goTo()}>Start a new conversation</Button>}
      </div>
    </main>
  );
}
