import { ShieldCheck, ShieldOff } from 'lucide-react';
import { useState } from 'react';
import type { SandboxStatus } from '../../shared/api/sandbox.ts';
import { readApi } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Fold } from '../ui/fold.tsx';
import { useAction } from '../ui/use-action.ts';

/** Why commands ask and how to mend that, on a machine that has no sandbox. */
export function SandboxNotice({ folded = false }: { folded?: boolean }) {
  const { body: status, replace } = useApi<SandboxStatus>('sandbox');
  const [checked, setChecked] = useState(false);
  const { busy, error, run } = useAction();
  async function check(): Promise<void> {
    replace(await readApi('sandbox/check', 'POST'));
    setChecked(true);
  }
  if (!status) return null;
  if (status.available)
    return checked ? (
      <Banner icon={ShieldCheck} tone="good">
        The sandbox works now.
      </Banner>
    ) : null;
  const commands = status.commands.join('\n');
  return (
    <Banner icon={ShieldOff} tone="warn">
      <p className="font-medium">No sandbox works on this machine, so every command asks first</p>
      <Fold title="Why, and what to do" startsOpen={!folded}>
        <p className="text-muted">{status.reason}</p>
        <p className="mt-1">{status.remedy}</p>
        {commands && (
          <div className="mt-2 flex items-start rounded-md border bg-panel">
            <pre className="code min-w-0 flex-1 px-2.5 py-1.5 whitespace-pre-wrap">{commands}</pre>
            <CopyButton label="Copy" text={commands} className="m-0.5" />
          </div>
        )}
        <div className="mt-2 flex items-center gap-2">
          <Button small disabled={busy} onClick={() => run(check)}>
            Check again
          </Button>
          {checked && !busy && !error && <span className="text-muted">There is still no sandbox.</span>}
        </div>
        <ErrorText>{error}</ErrorText>
      </Fold>
    </Banner>
  );
}
