import { ChartGantt, CircleSlash, TextSearch, Users } from 'lucide-react';
import { lazy, Suspense, use, useEffect, useState, useSyncExternalStore } from 'react';
import type { TeamState } from '../../shared/team-state.ts';
import { closeOverlays, layout } from '../app/layout.ts';
import { goTo } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { Attention } from '../attention/attention.tsx';
import { Composer } from '../composer/composer.tsx';
import { useDraft } from '../composer/draft.ts';
import { ConversationMenu } from '../conversations/conversation-menu.tsx';
import { titleOf } from '../conversations/title.ts';
import { Feed } from '../feed/feed.tsx';
import { FilterBar } from '../feed/filter-bar.tsx';
import { session } from '../session/session.ts';
import { TeamDock } from '../team/team-dock.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { ConversationContext } from './context.ts';
import { LiveConversation } from './live-conversation.ts';

const Timeline = lazy(() => import('../timeline/timeline.tsx'));
const Inspector = lazy(() => import('../inspector/inspector.tsx'));
const FileSheet = lazy(() => import('../preview/file-sheet.tsx'));
const RewindDialog = lazy(() => import('../rewind/rewind-dialog.tsx'));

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
  const live = use(ConversationContext);
  const draft = useDraft(id);
  useEffect(() => live.change({ mark: seq ? { seq } : undefined, filter: undefined }), [live, seq]);
  const title = titleOf(state);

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
          <IconButton
            icon={TextSearch}
            label="Search and filter"
            aria-pressed={Boolean(live.filter)}
            className="aria-pressed:bg-wash aria-pressed:text-ink"
            onClick={() => live.change({ filter: live.filter ? undefined : {} })}
          />
          <IconButton
            icon={ChartGantt}
            label="Timeline"
            aria-pressed={live.timeline}
            className="aria-pressed:bg-wash aria-pressed:text-ink"
            onClick={() => live.change({ timeline: !live.timeline })}
          />
          <Button
            look="quiet"
            aria-label={`Show team of ${state.agents.length}`}
            className="px-2! xl:hidden"
            onClick={() => layout.set({ drawer: 'team' })}
          >
            <Users /> {state.agents.length}
          </Button>
          <ConversationMenu conversation={id} title={title} />
        </TopBar>
        <Suspense>{live.timeline && <Timeline />}</Suspense>
        {live.filter && <FilterBar filter={live.filter} />}
        <Feed filter={live.filter} />
        <Attention state={state} />
        <Composer conversation={id} state={state} draft={draft} />
      </main>
      <TeamDock state={state} onMessage={addressTo} />
      <Suspense>{live.inspected && <Inspector key={live.inspected.seq} state={state} {...live.inspected} />}</Suspense>
      <Suspense>{live.previewed && <FileSheet {...live.previewed} />}</Suspense>
      <Suspense>{live.rewinding && <RewindDialog {...live.rewinding} />}</Suspense>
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
