import { ChartGantt, TextSearch, Users } from 'lucide-react';
import { use } from 'react';
import type { TeamState } from '../../shared/state/team-state.ts';
import { layout } from '../app/layout.ts';
import { TopBar } from '../app/top-bar.tsx';
import { BranchName } from '../changes/branch-name.tsx';
import { ConversationMenu } from '../conversations/conversation-menu.tsx';
import { titleOf } from '../conversations/title.ts';
import { Presence } from '../people/presence.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Tag } from '../ui/marks.tsx';
import { ConversationContext } from './context.ts';

export function ConversationBar({ state }: { state: TeamState }) {
  const live = use(ConversationContext);
  return (
    <TopBar>
      <h1 className="truncate text-sm font-medium">{titleOf(state)}</h1>
      {state.demo && (
        <Tag tone="accent">
          <span>
            Demo<span className="max-sm:hidden">: scripted model</span>
          </span>
        </Tag>
      )}
      {state.shared && (
        <span className="flex max-sm:hidden">
          <Tag>Shared</Tag>
        </span>
      )}
      {/* A long title gives way to the branch and the watchers, where there is room for them. */}
      <span className="flex min-w-4 flex-1 lg:not-empty:min-w-36">
        <BranchName />
      </span>
      <span className="flex empty:hidden sm:min-w-0 lg:shrink-0">
        <Presence />
      </span>
      <IconButton
        icon={TextSearch}
        label="Search and filter"
        aria-pressed={Boolean(live.filter)}
        className="aria-pressed:bg-wash aria-pressed:text-ink"
        onClick={() => live.change({ filter: live.filter ? undefined : {} })}
      />
      <Button
        small
        look="quiet"
        title="Timeline"
        aria-pressed={live.timeline}
        className="px-1.5! aria-pressed:bg-wash aria-pressed:text-ink"
        onClick={() => live.change({ timeline: !live.timeline })}
      >
        <ChartGantt /> <span className="max-lg:sr-only">Timeline</span>
      </Button>
      <Button
        look="quiet"
        aria-label={`Show team of ${state.agents.length}`}
        className="px-2! xl:hidden"
        onClick={() => layout.set({ drawer: 'team' })}
      >
        <Users /> {state.agents.length}
      </Button>
      <ConversationMenu conversation={live.id} about={state} />
    </TopBar>
  );
}
