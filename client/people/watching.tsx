import { Eye } from 'lucide-react';
import { TopBar } from '../app/top-bar.tsx';
import { ConversationLinks } from '../conversations/conversation-links.tsx';
import { session } from '../session/session.ts';
import { Empty, Loading } from '../ui/empty.tsx';
import { formatMoment } from '../ui/format.ts';
import { nameOrYou, youAreAtLeast } from './you.ts';

/** A viewer's start page. */
export function ViewerHome() {
  const conversations = session.use('conversations');
  const listed = session.use('listed');
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar />
      <div className="flex-1 overflow-y-auto">
        <div className="column max-w-[46rem] pt-[8dvh] pb-8">
          {!listed ? (
            <Loading />
          ) : conversations.length === 0 ? (
            <Empty icon={Eye} title="Nothing is shared yet">
              As a viewer you watch the conversations that others share. Each appears here as soon as it is shared.
            </Empty>
          ) : (
            <>
              <h1 className="mb-4 text-xl font-semibold tracking-tight">Shared with you</h1>
              <ConversationLinks
                listings={conversations}
                about={({ creator, updatedAt }) => `${nameOrYou(creator)} · ${formatMoment(updatedAt)}`}
              />
            </>
          )}
        </div>
      </div>
    </main>
  );
}

/** Stands where the composer would, for someone who may not write. */
export const OnlyWatching = ({ why }: { why: string }) => (
  <div className="column shrink-0 pb-3 sm:pb-4">
    <p className="flex justify-center gap-2 rounded-xl bg-wash px-3 py-2.5 text-sm text-muted">
      <Eye className="mt-px" />{' '}
      <span className="min-w-0">
        {youAreAtLeast('operator') ? `You are watching. ${why}` : 'You are watching as a viewer.'}
      </span>
    </p>
  </div>
);
