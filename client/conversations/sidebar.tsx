import { Keyboard, Play, Search, SquarePen, Upload } from 'lucide-react';
import { VList } from 'virtua';
import type { Listing } from '../../shared/api/conversations.ts';
import { closeOverlays, layout, openDialog } from '../app/layout.ts';
import { yourPages } from '../app/pages.ts';
import { goTo, goToPage, linkTo } from '../app/route.ts';
import { useNeeds } from '../inbox/alerts.ts';
import { Account } from '../people/account.tsx';
import { youAreAtLeast } from '../people/you.ts';
import { UnreadBadge } from '../schedules/unread-badge.tsx';
import { session } from '../session/session.ts';
import { startDemo } from '../start/start.ts';
import { IconButton, MenuItem } from '../ui/button.tsx';
import { chooseFiles } from '../ui/choose-files.ts';
import { attempt } from '../ui/failure.tsx';
import { Tag } from '../ui/marks.tsx';
import { SidePanel } from '../ui/side-panel.tsx';
import { ConversationMenu } from './conversation-menu.tsx';
import { SharedMark, StateMark } from './marks.tsx';
import { titleOf } from './title.ts';
import { importConversation } from './transfer.ts';

const leavingDrawer = (action: () => void) => () => {
  closeOverlays();
  action();
};
const chooseImport = () => chooseFiles({ accept: '.jsonl' }, ([file]) => file && attempt(importConversation(file)));

export function Sidebar({ current, page }: { current?: string; page?: string }) {
  const conversations = session.use('conversations');
  const listed = session.use('listed');
  const open = layout.use('drawer') === 'conversations';
  const needs = useNeeds();
  const mayWork = youAreAtLeast('operator');
  const pagesAt = (where: string) =>
    yourPages()
      .filter(({ place }) => place === where)
      .map(({ id, title, icon }) => (
        <MenuItem
          key={id}
          icon={icon}
          aria-current={id === page ? 'page' : undefined}
          badge={id === 'schedules' ? <UnreadBadge /> : id === 'inbox' && needs > 0 && <Tag tone="warn">{needs}</Tag>}
          onClick={leavingDrawer(() => goToPage(id))}
        >
          {title}
        </MenuItem>
      ));
  return (
    <SidePanel side="left" label="Conversations" open={open} onClose={closeOverlays}>
      <div className="flex h-12 shrink-0 items-center gap-2 pr-2 pl-3.5 font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-5" /> Muster
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          className="ml-auto pointer-coarse:hidden"
          onClick={() => openDialog('shortcuts')}
        />
      </div>
      <div className="px-2">
        {mayWork && (
          <MenuItem icon={SquarePen} onClick={leavingDrawer(goTo)}>
            New conversation
          </MenuItem>
        )}
        <MenuItem icon={Search} onClick={() => openDialog('search')}>
          Search
        </MenuItem>
        {pagesAt('top')}
      </div>
      <h2 className="px-4 pt-4 pb-1 text-xs font-medium text-muted">Conversations</h2>
      <nav aria-label="Conversations" className="min-h-0 flex-1">
        {conversations.length > 0 ? (
          <VList data={conversations} className="px-2">
            {(listing) => <Line key={listing.id} listing={listing} current={listing.id === current} />}
          </VList>
        ) : (
          listed && <p className="px-4 py-1 text-sm text-muted">{mayWork ? 'None yet.' : 'None is shared yet.'}</p>
        )}
      </nav>
      <div className="p-2">
        {mayWork && (
          <MenuItem icon={Play} onClick={leavingDrawer(() => attempt(startDemo()))}>
            Watch the demo
          </MenuItem>
        )}
        {youAreAtLeast('owner') && (
          <MenuItem icon={Upload} onClick={leavingDrawer(chooseImport)}>
            Import a conversation
          </MenuItem>
        )}
        {pagesAt('bottom')}
        <Account />
      </div>
    </SidePanel>
  );
}

function Line({ listing, current }: { listing: Listing; current: boolean }) {
  const title = titleOf(listing);
  return (
    <div className={`group mb-px flex items-center rounded-md ${current ? 'bg-line/70' : 'hover:bg-wash'}`}>
      <a
        href={linkTo(listing.id)}
        title={title}
        onClick={closeOverlays}
        aria-current={current ? 'page' : undefined}
        className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-sm"
      >
        <span className="flex-1 truncate">{title}</span>
        {listing.demo && <span className="text-xs text-muted">Demo</span>}
        <SharedMark listing={listing} />
        <StateMark listing={listing} />
      </a>
      <div className="flex w-0 overflow-clip group-hover:w-auto group-has-focus-visible:w-auto has-[dialog,:popover-open]:w-auto pointer-coarse:w-auto">
        <ConversationMenu conversation={listing.id} about={listing} label={`Actions for ${title}`} />
      </div>
    </div>
  );
}
