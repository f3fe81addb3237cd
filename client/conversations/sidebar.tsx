import { Cpu, Play, Search, SquarePen, Upload } from 'lucide-react';
import { useRef } from 'react';
import { VList } from 'virtua';
import { closeOverlays, layout } from '../app/layout.ts';
import { goTo, linkTo } from '../app/route.ts';
import { session } from '../session/session.ts';
import { startDemo } from '../start/start.ts';
import { MenuItem } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Tag } from '../ui/marks.tsx';
import { SidePanel } from '../ui/side-panel.tsx';
import { StateMark, titleOf } from './state-mark.tsx';
import { importConversation } from './transfer.ts';

const leavingDrawer = (action: () => void) => () => {
  closeOverlays();
  action();
};

export function Sidebar({ current }: { current?: string }) {
  const conversations = session.use('conversations');
  const model = session.use('status')?.model;
  const open = layout.use('drawer') === 'conversations';
  const picker = useRef<HTMLInputElement>(null);
  return (
    <SidePanel side="left" label="Conversations" open={open} onClose={closeOverlays}>
      <div className="flex h-12 shrink-0 items-center gap-2 px-3.5 font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-5" /> Muster
      </div>
      <div className="px-2">
        <MenuItem icon={SquarePen} onClick={leavingDrawer(goTo)}>
          New conversation
        </MenuItem>
        <MenuItem icon={Search} onClick={leavingDrawer(() => layout.set({ dialog: 'search' }))}>
          Search
        </MenuItem>
      </div>
      <h2 className="px-4 pt-4 pb-1 text-xs font-medium text-muted">Conversations</h2>
      <nav className="min-h-0 flex-1">
        {conversations.length === 0 ? (
          <p className="px-4 py-1 text-sm text-muted">None yet.</p>
        ) : (
          <VList data={conversations} className="px-2">
            {(listing) => (
              <a
                key={listing.id}
                href={linkTo(listing.id)}
                onClick={closeOverlays}
                aria-current={listing.id === current ? 'page' : undefined}
                className="mb-px flex h-8 items-center gap-2 rounded-md px-2 text-sm hover:bg-wash aria-[current]:bg-line/70"
              >
                <span className="flex-1 truncate">{titleOf(listing)}</span>
                {listing.demo && <Tag>Demo</Tag>}
                <StateMark state={listing.state} />
              </a>
            )}
          </VList>
        )}
      </nav>
      <div className="p-2">
        <MenuItem icon={Play} onClick={leavingDrawer(() => attempt(startDemo()))}>
          Watch the demo
        </MenuItem>
        <MenuItem icon={Upload} onClick={leavingDrawer(() => picker.current?.click())}>
          Import a conversation
        </MenuItem>
        <MenuItem icon={Cpu} onClick={leavingDrawer(() => layout.set({ dialog: 'model' }))}>
          {model ? `Model: ${model.model}` : 'Connect a model'}
        </MenuItem>
        <input
          ref={picker}
          type="file"
          accept=".jsonl"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) attempt(importConversation(target.files[0]));
            target.value = '';
          }}
        />
      </div>
    </SidePanel>
  );
}
