import { CircleSlash } from 'lucide-react';
import { use, useEffect, useState, useSyncExternalStore } from 'react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { goTo } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { Attention } from '../attention/attention.tsx';
import { Composer } from '../composer/composer.tsx';
import { Feed } from '../feed/feed.tsx';
import { FilterBar } from '../feed/filter-bar.tsx';
import { OnlyWatching } from '../people/only-watching.tsx';
import { you, youAreAtLeast } from '../people/you.ts';
import { session } from '../session/session.ts';
import { Naming } from '../team/naming.tsx';
import { TeamDock } from '../team/team-dock.tsx';
import { Button } from '../ui/button.tsx';
import { Late, loadOnUse } from '../ui/late.tsx';
import { Spinner } from '../ui/marks.tsx';
import { ConversationContext } from './context.ts';
import { ConversationBar } from './conversation-bar.tsx';
import { LiveConversation } from './live-conversation.ts';

const Timeline = loadOnUse(() => import('../timeline/timeline.tsx'));
const Inspector = loadOnUse(() => import('../inspector/inspector.tsx'));
const FileSheet = loadOnUse(() => import('../preview/file-sheet.tsx'));
const CostsSheet = loadOnUse(() => import('../costs/costs-sheet.tsx'));
const RewindDialog = loadOnUse(() => import('../rewind/rewind-dialog.tsx'));

export function ConversationPage({ id, seq }: { id: string; seq?: number }) {
  const listed = session.use('conversations').some((listing) => listing.id === id);
  const gone = session.use('gone').includes(id);
  if (listed || !gone) return <Following id={id} seq={seq} listed={listed} />;
  // The server tells nobody what became of a conversation that they may not see.
  return (
    <Placeholder
      error={
        youAreAtLeast('owner')
          ? 'This conversation was deleted.'
          : 'This conversation is no longer shared, or was deleted.'
      }
    />
  );
}

function Following({ id, seq, listed }: { id: string; seq?: number; listed: boolean }) {
  const [live, setLive] = useState(() => new LiveConversation(id));
  useEffect(() => live.follow(), [live]);
  const retry = () => setLive(new LiveConversation(id));
  // One that was refused is tried again when it appears in the list, as it does on being shared.
  useEffect(() => {
    if (listed && live.error) retry();
  }, [listed]);
  useSyncExternalStore(live.listen, () => live.revision);
  if (live.error || !live.ready || !live.state) return <Placeholder error={live.error} onRetry={retry} />;
  return (
    <ConversationContext value={live}>
      <Naming state={live.state}>
        <Conversation id={id} seq={seq} state={live.state} />
      </Naming>
    </ConversationContext>
  );
}

function Conversation({ id, seq, state }: { id: string; seq?: number; state: TeamState }) {
  const live = use(ConversationContext);
  useEffect(() => live.change({ mark: seq ? { seq } : undefined, filter: undefined }), [live, seq]);
  const whyNotWrite = whyNotSteer(you(), state);

  return (
    <>
      <main className="flex min-w-0 flex-1 flex-col">
        <ConversationBar state={state} />
        <Late>{live.timeline && <Timeline />}</Late>
        {live.filter && <FilterBar filter={live.filter} />}
        <Feed filter={live.filter} />
        <Attention state={state} />
        {whyNotWrite ? <OnlyWatching why={whyNotWrite} /> : <Composer conversation={id} state={state} />}
      </main>
      <TeamDock state={state} />
      <Late>{live.inspected && <Inspector key={live.inspected.seq} state={state} {...live.inspected} />}</Late>
      <Late>{live.previewed && <FileSheet key={live.previewed.path} {...live.previewed} />}</Late>
      <Late>{live.costs && <CostsSheet />}</Late>
      <Late>{live.rewinding && <RewindDialog {...live.rewinding} />}</Late>
    </>
  );
}

function Placeholder({ error, onRetry }: { error?: string; onRetry?(): void }) {
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar />
      <div className="m-auto flex max-w-full flex-col items-center gap-3 p-6 pb-24 text-center text-muted">
        {error ? <CircleSlash className="size-6" /> : <Spinner />}
        <p role={error ? 'alert' : 'status'}>{error ?? 'Opening…'}</p>
        {error && onRetry && <Button onClick={onRetry}>Try again</Button>}
        {error && (
          <Button onClick={() => goTo()}>
            {youAreAtLeast('operator') ? 'Start a new conversation' : 'See what is shared'}
          </Button>
        )}
      </div>
    </main>
  );
}
