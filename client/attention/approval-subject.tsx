import type { Approval } from '../../shared/protocol/records.ts';
import { CallInput } from '../calls/call-input.tsx';
import { shownArguments } from '../calls/describe.ts';
import { Patch } from '../calls/diff.tsx';
import { Exact } from '../calls/exact.tsx';
import { Markdown } from '../markdown/markdown.tsx';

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

/** A plan is there to be read. A text passes on just as it is, so it is shown just as it is, and so is any other call. */
export function ReviewSubject({ approval }: { approval: Approval }) {
  if (approval.tool !== 'submit_plan' && approval.tool !== 'review') return <ApprovalSubject approval={approval} />;
  const { plan, text = '' } = shownArguments(approval);
  return (
    <div className="overflow-clip rounded-lg border bg-panel px-3 py-2 text-sm">
      {typeof plan === 'string' ? (
        <Markdown text={plan} />
      ) : (
        <p className="whitespace-pre-wrap">
          <Exact text={String(text)} />
        </p>
      )}
    </div>
  );
}
