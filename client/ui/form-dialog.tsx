import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { ErrorText } from './field.tsx';
import { useAction } from './use-action.ts';

interface Props {
  title: string;
  /** The words on the button that does it. */
  verb?: string;
  look?: 'danger' | 'primary';
  /** Something more for the footer, at its start. */
  aside?: ReactNode;
  onSubmit(form: FormData): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** It closes only once the action has worked, so a failure keeps what was typed. */
export function FormDialog({ title, verb = 'Save', look = 'primary', aside, onSubmit, onClose, children }: Props) {
  const { busy, error, submit } = useAction();
  return (
    // A stray click, such as the second of a double click, must not hide how the action ends.
    <Dialog title={title} precious={busy || error !== undefined} onClose={onClose}>
      <form onSubmit={submit((form) => onSubmit(form).then(onClose))} className="space-y-3">
        {children}
        <ErrorText>{error}</ErrorText>
        <div className="flex items-center gap-2 pt-1">
          {aside}
          <Button className="ml-auto" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" look={look} disabled={busy}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** Asks before something that is hard to take back. */
export const Confirm = ({
  onConfirm,
  children,
  ...props
}: Omit<Props, 'onSubmit'> & { onConfirm(): Promise<unknown> }) => (
  <FormDialog look="danger" onSubmit={onConfirm} {...props}>
    <div className="space-y-3 text-muted">{children}</div>
  </FormDialog>
);
