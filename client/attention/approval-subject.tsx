import type { Approval } from '../../shared/records.ts';
import { CallInput } from '../calls/call-input.tsx';
import { Patch } from '../calls/diff.tsx';
import { Exact } from '../calls/exact.tsx';

/** Exactly what is asked for. It is never cut or folded. */
export function ApprovalSubject({ approval: { kind, target, diff, tool, arguments: input } }: { approval: Approval }) {
  // A command is its own target. Anything else is named first, since the call alone may not show it.
  const named = tool !== 'run_command' || (kind !== 'command' && kind !== 'escalate');
  return (
    <div className="code divide-y overflow-clip rounded-lg border bg-panel">
      {named && (
        <p className="px-3 py-2 font-semibold">
          <Exact text={target} />
        </p>
      )}
      {diff ? (
        <div>
          <Patch diff={diff} />
        </div>
      ) : (
        <div className="px-3 py-2 empty:hidden">
          <CallInput tool={tool} arguments={input} />
        </div>
      )}
    </div>
  );
}
