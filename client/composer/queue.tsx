import { ListEnd, Pencil, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Name } from '../team/identity.tsx';
import { IconButton } from '../ui/button.tsx';
import { Tag } from '../ui/marks.tsx';
import type { Queued } from './kept-words.ts';
import type { useQueue } from './use-queue.ts';

/** They stay in reach here while a busy feed carries them out of sight. */
export function Queue({ queued, held, edit, withdraw }: ReturnType<typeof useQueue>) {
  if (queued.length + held.length === 0) return null;
  return (
    <ul
      aria-label="Queued messages"
      className="mx-2.5 max-h-28 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-panel"
    >
      {queued.map((mail) => (
        <Line key={mail.message} mail={mail}>
          <IconButton
            icon={Pencil}
            label="Edit queued message"
            className="[&_svg]:size-3.5"
            onClick={() => edit(mail)}
          />
          <IconButton icon={X} label="Withdraw queued message" onClick={() => withdraw(mail)} />
        </Line>
      ))}
      {held.map((mail) => (
        <Line key={`held ${mail.message}`} mail={mail}>
          <Tag>Follows your edit</Tag>
        </Line>
      ))}
    </ul>
  );
}

const Line = ({ mail, children }: { mail: Queued; children: ReactNode }) => (
  <li className="flex min-h-8 items-center gap-2 py-0.5 pr-1 pl-2.5 text-sm">
    <ListEnd className="size-3.5 text-muted" />
    <span className="flex max-w-1/2 shrink-0">
      <Name name={mail.to} />
    </span>
    <span className="min-w-0 flex-1 truncate text-muted">{mail.text}</span>
    <span className="flex shrink-0">{children}</span>
  </li>
);
