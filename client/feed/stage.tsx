import { use } from 'react';
import { LEADER } from '../../shared/protocol/names.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { screenText } from '../../shared/transcript/screen-text.ts';
import { draftCall } from '../calls/draft-call.ts';
import { ConversationContext, useLive } from '../conversation/context.ts';
import { runningCall, taskOf, useActivity, waitOf, writingRound } from '../team/activity.ts';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { useSilence } from '../team/silence.ts';
import { unmarked } from '../ui/format.ts';

/** The members at work, side by side. Each has a tile of one size from round to round, so their text moves nothing. */
export function Stage() {
  const { state } = use(ConversationContext);
  const members = state?.agents.filter(
    (agent) => agent.name !== LEADER && (agent.state === 'working' || agent.state === 'waiting'),
  );
  if (!state || state.paused || !members?.length) return null;
  return (
    <div className="column @container pt-4">
      <section
        aria-label="At work"
        // On a phone they are one row that scrolls sideways.
        className={`grid gap-2 max-sm:grid-flow-col max-sm:overflow-x-auto ${members.length > 2 ? 'max-sm:auto-cols-[44%]' : 'max-sm:auto-cols-fr'} ${members.length > 1 ? 'sm:grid-cols-2' : ''} ${members.length > 4 || members.length === 3 ? 'sm:@xl:grid-cols-3' : ''}`}
      >
        {members.map((agent) => (
          <Tile key={agent.name} state={state} agent={agent} />
        ))}
      </section>
    </div>
  );
}

function Tile({ state, agent }: { state: TeamState; agent: Agent }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const round = writingRound(agent);
  const silence = useSilence(round);
  const activity = useActivity(state, agent);
  const callTitle = useLive(({ drafts }) => draftCall(drafts.get(round ?? 0))?.title);
  const doing = round ? (silence ?? callTitle) : (activity ?? waitOf(state, agent, displayName));
  return (
    <button
      type="button"
      title={`${displayName(agent.name)}: ${taskOf(state, agent)}`}
      onClick={() => live.change({ inspected: { agent: agent.name } })}
      className="flex h-20.5 flex-col rounded-xl border bg-panel px-2.5 py-2 text-left text-xs contain-strict hover:border-ink/25 sm:h-25"
    >
      <span className="mb-1 flex w-full items-center gap-2 text-sm">
        <Avatar name={agent.name} />
        <span className="flex min-w-0 flex-1">
          <Name name={agent.name} />
        </span>
        {agent.state === 'working' && <span className="size-1.5 rounded-full bg-good" />}
      </span>
      {doing && <span className="w-full shrink-0 truncate leading-4.5 text-muted">{doing}</span>}
      <Tail round={round} call={runningCall(agent)?.call} />
    </button>
  );
}

/** Only this renders for each token. */
function Tail({ round, call }: { round?: number; call?: string }) {
  const draft = useLive(({ drafts }) => drafts.get(round ?? 0));
  const output = useLive(({ outputs }) => outputs.get(call ?? ''));
  const words = draft?.text?.trim() && draft.text;
  const prose = tailOf(words || draft?.reasoning || '');
  const writing = draftCall(draft)?.text;
  return (
    <span className="flex min-h-0 w-full flex-col justify-end overflow-clip leading-4.5 text-muted *:shrink-0">
      <span className={`whitespace-pre-wrap wrap-anywhere ${words ? 'text-ink/85' : ''}`}>
        {unmarked(prose).replace(EMPTY_LINES, '').trim()}
      </span>
      {writing && (
        <span className="font-mono text-[11px] whitespace-pre-wrap wrap-anywhere">{tailOf(writing).trimEnd()}</span>
      )}
      {output && <span className="font-mono text-[11px] whitespace-pre">{screenText(tailOf(output))}</span>}
    </span>
  );
}

/** Three lines have no room for them. */
const EMPTY_LINES = /\n(?=\n)/g;
const TAIL = 400;

/** The end of `text`, from the start of a line or else from a place that seldom moves, since a move wraps it anew. */
function tailOf(text: string): string {
  const start = Math.max(Math.floor(text.length / TAIL) - 1, 0) * TAIL;
  return text.slice(Math.max(start, text.lastIndexOf('\n', text.length - TAIL) + 1));
}
