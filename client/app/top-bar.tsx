import { PanelLeft, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNeeds } from '../inbox/alerts.ts';
import { session } from '../session/session.ts';
import { IconButton } from '../ui/button.tsx';
import { layout } from './layout.ts';

/** On a phone the inbox is out of sight. */
const DOT =
  'after:absolute after:top-1/2 after:left-1/2 after:-mt-2.5 after:ml-0.5 after:size-2 after:rounded-full after:bg-warn';

export function TopBar({ children }: { children?: ReactNode }) {
  const offline = session.use('offline');
  const needs = useNeeds();
  return (
    <header className="shrink-0">
      <div className={`flex h-12 items-center gap-1 px-3 sm:gap-2 md:pl-5 ${children ? 'border-b' : ''}`}>
        <IconButton
          icon={PanelLeft}
          label="Show conversations"
          className={`relative md:hidden ${needs > 0 ? DOT : ''}`}
          onClick={() => layout.set({ drawer: 'conversations' })}
        />
        {children}
      </div>
      {offline && (
        <p role="status" className="flex items-center justify-center gap-2 bg-warn/10 px-3 py-1.5 text-sm text-warn">
          <WifiOff /> Offline. Reconnecting to Muster…
        </p>
      )}
    </header>
  );
}
