import { FileLock2 } from 'lucide-react';
import { useState } from 'react';
import type { WaitingList } from '../../shared/api/approved.ts';
import { youAreAtLeast } from '../people/you.ts';
import { inWorkspace } from '../session/api.ts';
import { useWatched } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { Review } from './review.tsx';

const MAX_NAMED = 3;

interface Props {
  workspace?: string;
  className?: string;
  onDecided?(): void;
}

/** Tells the owner of changes to roles, hooks and the like that a command made in a workspace. */
export function WaitingChanges({ workspace, className = '', onDecided }: Props) {
  const route = workspace && youAreAtLeast('owner') ? `${inWorkspace('waiting', workspace)}&brief=true` : undefined;
  const { body, replace } = useWatched<WaitingList>(route);
  const [isOpen, setOpen] = useState(false);
  const changes = body?.changes ?? [];
  if (changes.length === 0 && isOpen) setOpen(false);
  if (!workspace || changes.length === 0) return null;
  const title =
    changes.length === 1 ? 'A change waits for your approval' : `${changes.length} changes wait for your approval`;
  const named = changes.slice(0, MAX_NAMED).map(({ path }) => path);
  return (
    <section
      aria-label="Changes that wait"
      className={`space-y-2.5 rounded-xl border border-warn/45 bg-raised p-3 text-sm ${className}`}
    >
      <header className="flex items-start gap-2.5">
        <FileLock2 className="mt-0.5 text-warn" />
        <div className="min-w-0 flex-1">
          <p className="font-medium">{title}</p>
          <p className={`text-muted ${isOpen ? '' : 'truncate'}`}>
            {isOpen
              ? 'These files make things run unasked. The team changed them, or you did while a command ran. Work goes on meanwhile. Discard keeps a copy in the data folder, under “discarded”.'
              : `${named.join(', ')}${changes.length > MAX_NAMED ? ', …' : ''}`}
          </p>
        </div>
        <Button small aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Later' : 'See changes'}
        </Button>
      </header>
      {isOpen && (
        <Review
          workspace={workspace}
          latest={changes}
          onDecided={(list) => {
            replace(list);
            onDecided?.();
          }}
        />
      )}
    </section>
  );
}
