import { memo } from 'react';
import type { RoundCall } from '../../shared/transcript-rows.ts';
import { useLive } from '../conversation/context.ts';
import { Clamp } from '../ui/clamp.tsx';
import { Fold } from '../ui/fold.tsx';
import { Spinner, Tag, type Tone } from '../ui/marks.tsx';
import { CallInput } from './call-input.tsx';
import { describeCall } from './describe.ts';

const OUTCOMES: Partial<Record<RoundCall['status'], [Tone, string]>> = {
  error: ['bad', 'Failed'],
  denied: ['bad', 'Refused'],
  skipped: ['muted', 'Skipped'],
  interrupted: ['warn', 'Interrupted'],
  unknown: ['warn', 'Outcome unknown'],
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal colour and cursor codes start with ESC
const TERMINAL_CODES = /\u001b\[[\d;?]*[A-Za-z]/g;

export const CallView = memo(({ call }: { call: RoundCall }) => {
  const liveOutput = useLive((live) => live.outputs.get(call.call));
  const { icon: Icon, verb, subject } = describeCall(call);
  const isCommand = call.tool === 'run_command';
  const isChange = call.tool === 'edit_file' || call.tool === 'write_file';
  const ran = call.status !== 'pending' && call.status !== 'denied' && call.status !== 'skipped';
  // The diff of a change that worked says all that its result does.
  const result = isChange && call.status === 'ok' ? undefined : call.output;
  const output = [result, liveOutput].filter(Boolean).join('\n').replace(TERMINAL_CODES, '').trimEnd();
  const title = (
    <>
      {call.status === 'running' ? <Spinner /> : <Icon />}
      <span className="truncate">
        {verb}{' '}
        <span className={`font-mono text-xs text-ink/80 ${isCommand ? 'in-aria-expanded:hidden' : ''}`}>{subject}</span>
      </span>
      <CallTags call={call} />
    </>
  );
  return (
    <Fold title={title} startsOpen={ran && (isCommand || isChange)}>
      <div className="code divide-y overflow-clip rounded-lg border bg-panel *:px-3 *:py-1.5">
        <div>
          <Clamp>
            <CallInput tool={call.tool} arguments={call.arguments} />
          </Clamp>
        </div>
        {output && (
          <div className="text-muted">
            <Clamp tail={isCommand}>{output}</Clamp>
          </div>
        )}
      </div>
    </Fold>
  );
});

function CallTags({ call: { approval, status, job } }: { call: RoundCall }) {
  if (approval?.status === 'pending') return <Tag tone="warn">Needs approval</Tag>;
  const outcome = job ? (['muted', 'Sent to background'] as const) : OUTCOMES[status];
  return (
    <>
      {approval?.status === 'allowed' && <Tag>Allowed</Tag>}
      {outcome && <Tag tone={outcome[0]}>{outcome[1]}</Tag>}
      {approval?.comment && <q className="truncate">{approval.comment}</q>}
    </>
  );
}
