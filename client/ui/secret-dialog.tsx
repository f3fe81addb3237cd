import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

/** Shows what the server gives only once. */
export const SecretDialog = ({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) => (
  <Dialog precious title={title} onClose={onClose}>
    <div className="space-y-3 text-sm text-muted">
      {children}
      <div className="flex justify-end">
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </div>
  </Dialog>
);
