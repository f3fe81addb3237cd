import { Check, TriangleAlert, X } from 'lucide-react';
import type { ModelTest } from '../../shared/api/models.ts';
import { describeUsage } from '../../shared/state/usage.ts';

const MARKS = {
  ok: <Check role="img" aria-label="Works" className="size-3.5 text-good" />,
  warning: <TriangleAlert role="img" aria-label="Warning" className="size-3.5 text-warn" />,
  failed: <X role="img" aria-label="Failed" className="size-3.5 text-bad" />,
};

const reveal = (report: HTMLElement | null): void => void report?.scrollIntoView({ block: 'nearest' });

interface Props {
  test?: ModelTest;
  testing: boolean;
  how?: string;
}

/** What a model's test found, step by step. */
export function TestResult({ test, testing, how = 'about a dozen short requests' }: Props) {
  return (
    <div role="status" className="text-sm empty:hidden">
      {testing ? <p className="text-muted">Testing with {how}…</p> : test && <Report {...test} />}
    </div>
  );
}

function Report({ ok, message, steps, quirks, usage }: ModelTest) {
  return (
    <div ref={reveal} className="scroll-mb-16 space-y-2">
      {ok && <p className="text-good">{message}</p>}
      <ul className="space-y-1">
        {steps.map((step) => (
          <li key={step.name} className="flex gap-2">
            <span className="mt-1 shrink-0">{MARKS[step.status]}</span>
            <p className="min-w-0 wrap-anywhere">
              <span className="font-medium">{step.name}.</span>{' '}
              <span className={step.status === 'failed' ? 'text-bad' : 'text-muted'}>{step.message}</span>
            </p>
          </li>
        ))}
      </ul>
      {quirks && (
        <p>
          Set this model’s quirks, under More, to{' '}
          <code className="rounded bg-wash px-1 text-xs wrap-anywhere select-all">{JSON.stringify(quirks)}</code>
        </p>
      )}
      {usage.input > 0 && <p className="text-muted">The test used {describeUsage(usage)}.</p>}
    </div>
  );
}
