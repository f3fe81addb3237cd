import { useEffect } from 'react';
import { ConversationPage } from '../conversation/conversation-page.tsx';
import { SearchDialog } from '../conversations/search-dialog.tsx';
import { Sidebar } from '../conversations/sidebar.tsx';
import { session } from '../session/session.ts';
import { TokenScreen } from '../session/token-screen.tsx';
import { ModelDialog } from '../start/model-dialog.tsx';
import { StartPage } from '../start/start-page.tsx';
import { FailureToast } from '../ui/failure.tsx';
import { closeOverlays, layout } from './layout.ts';
import { useRoute } from './route.ts';

export function App() {
  const status = session.use('status');
  const barrier = session.use('barrier');
  const dialog = layout.use('dialog');
  const { conversation, seq } = useRoute();
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);

  if (barrier) return <TokenScreen reason={barrier} />;
  if (!status) return null;
  return (
    <div className="flex h-dvh overflow-clip">
      <Sidebar current={conversation} />
      {conversation ? (
        <ConversationPage key={conversation} id={conversation} seq={seq} />
      ) : (
        <StartPage status={status} />
      )}
      {dialog === 'search' && <SearchDialog />}
      {dialog === 'model' && <ModelDialog current={status.model} />}
      <FailureToast />
    </div>
  );
}

function onShortcut(event: KeyboardEvent): void {
  if (event.key === 'Escape' && layout.get().drawer) closeOverlays();
  if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  layout.set({ dialog: 'search' });
}
