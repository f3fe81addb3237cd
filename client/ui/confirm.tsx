import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { ErrorText } from './field.tsx';
import { useAction } from './use-action.ts';

interface Props {
  title: string;
  /** The words on the button that does it. */
  verb: string;
  look?: 'danger' | 'primary';
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

export function Confirm({ title, verb, look = 'danger', onConfirm, onClose, children }: Props) {
  const { busy, error, run } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-3 text-muted">
        {children}
        <ErrorText>{error}</ErrorText>
      </div>
      <div className="mt-4 flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button look={look} disabled={busy} onClick={() => run(() => onConfirm().then(onClose))}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
