import { Eye } from 'lucide-react';
import { TopBar } from '../app/top-bar.tsx';
import { ConversationLinks } from '../conversations/conversation-links.tsx';
import { nameOrYou } from '../people/you.ts';
import { session } from '../session/session.ts';
import { Empty, Loading } from '../ui/empty.tsx';
import { formatMoment } from '../ui/format.ts';

/** A viewer's start page. */
export default function ViewerHome() {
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
