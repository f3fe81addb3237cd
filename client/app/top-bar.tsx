import { PanelLeft, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { session } from '../session/session.ts';
import { IconButton } from '../ui/button.tsx';
import { layout } from './layout.ts';

export function TopBar({ children }: { children?: ReactNode }) {
  const offline = session.use('offline');
  return (
    <header className="shrink-0">
      <div className={`flex h-12 items-center gap-2 px-3 md:pl-5 ${children ? 'border-b' : ''}`}>
        <IconButton
          icon={PanelLeft}
          label="Show conversations"
          className="md:hidden"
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
