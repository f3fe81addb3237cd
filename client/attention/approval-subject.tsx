import type { Approval } from '../../shared/records.ts';
import { CallInput } from '../calls/call-input.tsx';
import { argumentsOf } from '../calls/describe.ts';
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
        <Patch diff={diff} />
      ) : (
        <div className="px-3 py-2 empty:hidden">
          <CallInput tool={tool} arguments={input} />
        </div>
      )}
    </div>
  );
}

/** A plan is there to be read. Any other text passes on just as it is, so it is shown just as it is. */
export function ReviewSubject({ approval }: { approval: Approval }) {
  const { plan, text = '' } = argumentsOf(approval);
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

const LOOKS = { '+': ['ins', 'bg-good/10'], '-': ['del', 'bg-bad/10'], ' ': ['div', ''] } as const;

/** A unified diff of one file, from its first hunk on. */
function Patch({ diff }: { diff: string }) {
  const lines = diff
    .slice(Math.max(diff.search(/^@@/m), 0))
    .replace(/\n$/, '')
    .split(/\r?\n/);
  return (
    <div className="py-1.5">
      {lines.map((line, place) => {
        const [Line, look] = LOOKS[line[0] as keyof typeof LOOKS] ?? ['div', 'text-muted'];
        return (
          <Line key={place} className={`block pr-3 pl-7 -indent-4 no-underline ${look}`}>
            <Exact text={line} />
          </Line>
        );
      })}
    </div>
  );
}
