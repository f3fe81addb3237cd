import { memo } from 'react';
import type { RoundCall } from '../../shared/transcript/rows.ts';
import { screenText } from '../../shared/transcript/screen-text.ts';
import { linkToPage } from '../app/route.ts';
import { useIsFound, useLive } from '../conversation/context.ts';
import { Code } from '../markdown/code.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { isYou, personName, youAreAtLeast } from '../people/you.ts';
import { Clamp } from '../ui/clamp.tsx';
import { Fold } from '../ui/fold.tsx';
import { Spinner, Tag, type Tone } from '../ui/marks.tsx';
import { CallInput } from './call-input.tsx';
import { describeCall } from './describe.ts';
import { Pictures } from './pictures.tsx';

const OUTCOMES: Partial<Record<RoundCall['status'], [Tone, string]>> = {
  error: ['bad', 'Failed'],
  denied: ['bad', 'Refused'],
  skipped: ['muted', 'Skipped'],
  interrupted: ['warn', 'Interrupted'],
  unknown: ['warn', 'Outcome unknown'],
};

export const isChange = ({ tool }: RoundCall) => tool === 'edit_file' || tool === 'write_file';

export const CallView = memo(({ call }: { call: RoundCall }) => {
  const isCommand = call.tool === 'run_command';
  const ran = call.status !== 'pending' && call.status !== 'denied' && call.status !== 'skipped';
  const found = useIsFound(call.arguments, call.output);
  const title = (
    <>
      <CallTitle call={call} />
      <CallTags call={call} />
    </>
  );
  return (
    <>
      <Fold title={title} startsOpen={found || (ran && (isCommand || isChange(call)))}>
        <div className="code divide-y overflow-clip rounded-lg border bg-panel *:px-3 *:py-1.5">
          <div>
            <Clamp>
              <CallInput tool={call.tool} arguments={call.arguments} titled />
            </Clamp>
          </div>
          <CallOutput call={call} />
        </div>
      </Fold>
      <CallSights call={call} />
    </>
  );
});

function CallOutput({ call }: { call: RoundCall }) {
  const liveOutput = useLive((live) => live.outputs.get(call.call));
  // The diff of a change that worked says all that its result does.
  const result = isChange(call) && call.status === 'ok' ? undefined : call.output;
  // The result of a command that went to the background only repeats the start of what is live.
  const output = screenText(liveOutput || result || '');
  if (!output) return null;
  const isPage = call.tool.startsWith('web_') && call.status === 'ok';
  const isJson = call.tool.startsWith('mcp__') && /^[[{]/.test(output);
  return (
    <div className={isPage ? 'font-sans text-sm whitespace-normal' : 'text-muted'}>
      <Clamp tail={call.tool === 'run_command'}>
        {isPage ? <Markdown text={output} outside /> : <Code text={output} language={isJson ? 'json' : undefined} />}
      </Clamp>
    </div>
  );
}

export function CallTitle({ call }: { call: Pick<RoundCall, 'tool' | 'arguments' | 'status'> }) {
  const { icon: Icon, verb, subject } = describeCall(call);
  return (
    <>
      {call.status === 'running' ? <Spinner /> : <Icon className="size-3.5" />}
      <span className="truncate">
        {verb}{' '}
        <span
          className={`font-mono text-xs text-ink/80 ${call.tool === 'run_command' ? 'in-aria-expanded:hidden' : ''}`}
        >
          {subject}
        </span>
      </span>
    </>
  );
}

export function CallTags({ call: { approval, status, job } }: { call: RoundCall }) {
  if (approval?.status === 'pending') return <Tag tone="warn">Needs approval</Tag>;
  const by = approval?.person && !isYou(approval.person) ? ` by ${personName(approval.person)}` : '';
  const outcome = job ? (['muted', 'Sent to background'] as const) : OUTCOMES[status];
  return (
    <>
      {approval?.status === 'allowed' && <Tag>Allowed{by}</Tag>}
      {/* A call that was already running goes on without what it was refused. */}
      {approval?.status === 'refused' && status !== 'denied' && <Tag tone="warn">Request refused{by}</Tag>}
      {outcome && (
        <Tag tone={outcome[0]}>
          {outcome[1]}
          {status === 'denied' && by}
        </Tag>
      )}
      {approval?.comment && <q className="truncate">{approval.comment}</q>}
    </>
  );
}

/** What stays in sight even while a call is folded. */
export function CallSights({ call }: { call: RoundCall }) {
  return (
    <>
      <Pictures images={call.images} label={call.tool === 'browser' ? 'Screenshot' : `Image from ${call.tool}`} />
      {call.tool === 'web_search' && call.traits?.includes('not-set-up') && (
        <p className="py-0.5 text-sm text-muted">
          The team cannot search the web yet.{' '}
          {youAreAtLeast('owner') && (
            <a
              href={linkToPage('settings', 'search')}
              className="rounded font-medium text-accent underline decoration-accent/40 underline-offset-2"
            >
              Set up search
            </a>
          )}
        </p>
      )}
    </>
  );
}
