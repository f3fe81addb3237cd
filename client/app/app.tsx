import { lazy, useEffect } from 'react';
import { ConversationPage } from '../conversation/conversation-page.tsx';
import { SearchDialog } from '../conversations/search-dialog.tsx';
import { Sidebar } from '../conversations/sidebar.tsx';
import { titleOf } from '../conversations/title.ts';
import { useNeeds, useNotifications } from '../inbox/alerts.ts';
import { youAreAtLeast } from '../people/you.ts';
import { session } from '../session/session.ts';
import { TokenScreen } from '../session/token-screen.tsx';
import { StartPage } from '../start/start-page.tsx';
import { OpenQuestion } from '../ui/ask-first.tsx';
import { Loading } from '../ui/empty.tsx';
import { FailureToast } from '../ui/failure.tsx';
import { Late, loadOnUse } from '../ui/late.tsx';
import { Boundary } from './boundary.tsx';
import { closeOverlays, layout } from './layout.ts';
import { yourPages } from './pages.ts';
import { useRoute } from './route.ts';
import { onShortcut } from './shortcuts.ts';

const ViewerHome = lazy(() => import('../start/viewer-home.tsx'));
const ShortcutsDialog = loadOnUse(() => import('./shortcuts-dialog.tsx'));
const ModelDialog = loadOnUse(async () => ({ default: (await import('../settings/model-dialog.tsx')).ModelDialog }));

export function App() {
  const connected = Boolean(session.use('status'));
  const barrier = session.use('barrier');
  if (barrier) return <TokenScreen reason={barrier} />;
  return connected ? <Shell /> : <Loading />;
}

function Shell() {
  const { conversation, seq, page: id, section } = useRoute();
  const page = yourPages().find((other) => other.id === id);
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  // The browser's Back button also leaves a page, and its drawer must not cover the next.
  useEffect(() => layout.set({ drawer: undefined }), [conversation, id]);

  return (
    <div className="flex h-dvh overflow-clip">
      <Tab conversation={conversation} title={page?.title} />
      <Sidebar current={conversation} page={page?.id} />
      <Boundary key={conversation ?? page?.id}>
        {conversation ? (
          <ConversationPage id={conversation} seq={seq} />
        ) : page ? (
          <page.View section={section} />
        ) : youAreAtLeast('operator') ? (
          <StartPage />
        ) : (
          <ViewerHome />
        )}
        <OpenQuestion />
      </Boundary>
      <Dialogs />
      <FailureToast />
    </div>
  );
}

function Dialogs() {
  const dialog = layout.use('dialog');
  return (
    <Late key={dialog}>
      {dialog === 'search' && <SearchDialog />}
      {dialog === 'shortcuts' && <ShortcutsDialog />}
      {dialog === 'model' && <ModelDialog onClose={closeOverlays} />}
    </Late>
  );
}

/** What shows from outside the page: the tab's title, with the number of things that wait, and notifications. */
function Tab({ conversation, title }: { conversation?: string; title?: string }) {
  const listing = session.use('conversations').find(({ id }) => id === conversation);
  const needs = useNeeds();
  useNotifications();
  const place = listing ? titleOf(listing) : title;
  const text = `${needs ? `(${needs}) ` : ''}${place ? `${place} · ` : ''}Muster`;
  useEffect(() => {
    document.title = text;
  });
  return null;
}
